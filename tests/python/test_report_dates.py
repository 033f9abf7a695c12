import re

import numpy as np
import pandas as pd
from test_report import open_in_chromium, train


def test_dates_do_not_shift_with_the_viewers_time_zone(tmp_path, monkeypatch):
    minutes = np.random.default_rng(0).integers(0, 180, 200)
    moments = pd.Timestamp("2024-01-31 01:00") + pd.to_timedelta(minutes, "min")
    train(tmp_path, pd.DataFrame({"when": moments, "y": minutes + 0.5}), "--epochs", 3)
    monkeypatch.setenv("TZ", "America/New_York")
    labels = re.findall(r'data-unformatted="([^"]*)"', open_in_chromium(tmp_path / "report.html"))
    assert {"02:00", "03:00"} <= {label[:5] for label in labels}
    assert any("Jan 31, 2024" in label for label in labels)
