"""Checking a model that a release pickled against the answers that were recorded with it."""

import pickle

import pandas as pd
import pytest
from samples.pickled_table import ROWS
from support.model_files import reloaded


def with_copies(model, folder):
    """The model itself, after being pickled again, and after being saved as a model file."""
    return model, pickle.loads(pickle.dumps(model)), reloaded(model, folder)


def assert_answers(model, expected):
    for method in {"predict", "predict_proba", "apply"} & set(expected):
        assert getattr(model, method)(ROWS).tolist() == expected[method]
    assert model.feature_importances_.tolist() == pytest.approx(expected["importances"], rel=1e-12)
    assert model.cp_ == expected["cp"]
    pd.testing.assert_frame_equal(model.cp_table_, pd.DataFrame(expected["cp_table"]), check_column_type=False)
    assert model.pruned(0.3).predict(ROWS).tolist() == expected["pruned"]
