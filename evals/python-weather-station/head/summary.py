from readings import by_hour


def _describe(hour, readings):
    values = [reading.celsius for reading in readings]
    return {
        "hour": hour.isoformat(),
        "samples": len(values),
        "mean": round(sum(values) / len(values), 1),
        "closing": values[-1],
    }


def hourly(readings):
    return [_describe(hour, group) for hour, group in by_hour(readings)]
