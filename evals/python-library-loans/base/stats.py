def loan_counts(db, year):
    rows = db.execute(
        "SELECT month, COUNT(*) FROM loans "
        "WHERE year = ? GROUP BY month ORDER BY 1",
        (year,),
    )
    return dict(rows)
