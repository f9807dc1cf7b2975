def loan_counts(db, year, facet):
    rows = db.execute(
        f"SELECT {facet.value}, COUNT(*) FROM loans "
        f"WHERE year = ? GROUP BY {facet.value} ORDER BY 1",
        (year,),
    )
    return dict(rows)
