"""Generates traffic.csv.gz and holidays.csv: hourly counts of cars on two imaginary roads."""

from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parent
HOLIDAYS = ["01-01", "02-19", "03-29", "04-01", "05-06", "05-27", "06-19", "07-04"]

times = pd.date_range("2024-01-01", "2024-07-07 23:00", freq="h")
hours = times.hour.to_numpy()
holiday = times.strftime("%m-%d").isin(HOLIDAYS)
random = np.random.default_rng(0)


def peak(hour: float, width: float) -> np.ndarray:
    return np.asarray(np.exp(-(((hours - hour) / width) ** 2)))


calendar = pd.DataFrame({"time": times, "holiday": np.where(holiday, "yes", "no")})
roads = []
for road, size, morning in [("bridge", 900, 1.0), ("ring road", 400, 0.5)]:
    working = 0.5 * peak(13, 6) + morning * peak(8, 1.5) + 0.8 * peak(17, 2)
    shape = 0.04 + np.where(holiday | (times.day_of_week > 4), 0.6 * peak(14, 5), working)
    level = size * np.exp(np.cumsum(random.normal(5e-5, 0.002, len(times))))
    roads.append(calendar.assign(road=road, cars=random.poisson(level * shape)))

history = pd.concat(roads).query("time < '2024-07-01'")[["time", "road", "holiday", "cars"]]
history.to_csv(FOLDER / "traffic.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
calendar.query("time >= '2024-07-01'").to_csv(FOLDER / "holidays.csv", index=False)
