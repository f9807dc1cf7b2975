from readings import by_hour


def _describe(hour, readings):
    return {
        "hour": hour.isoformat(),
        "samples": len(readings),
    }


def hourly(readings):
    return [_describe(hour, group) for hour, group in by_hour(readings)]
