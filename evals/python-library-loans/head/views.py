import params
import stats


def loans(db, query):
    try:
        wanted = params.parse(query)
    except ValueError:
        return 400, {"error": "bad parameters"}
    counts = stats.loan_counts(db, wanted.year, wanted.facet)
    return 200, counts
