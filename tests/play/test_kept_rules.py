"""Remembered rules, in files that people edit, copy and rename."""

import shutil

import pytest

from golf_env import load_rules
from golf_env.play.kept_rules import forget, keep, kept_rules, unreadable_rules

OLD, NEW = load_rules("mini", holes=2), load_rules("mini", holes=3)


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLF_RECORDS_DIR", str(tmp_path))
    id = keep("Family", OLD)
    return kept_rules()[id].path


def listed():
    return {kept.name: kept.rules for kept in kept_rules().values()}


def test_rules_whose_name_was_edited_outlive_others_of_the_old_name(file):
    file.write_text(file.read_text().replace("Family", "Grandma"))
    keep("Family", NEW)
    assert listed() == {"Family": NEW, "Grandma": OLD}
    keep("grandma", NEW, replace=True)
    assert listed() == {"Family": NEW, "grandma": NEW}


@pytest.mark.parametrize("name", ["a copy.json", "z copy.JSON"])
def test_a_copy_hides_nothing_and_each_can_be_forgotten(file, name):
    shutil.copy(file, file.with_name(name))
    id = keep("Family", NEW, replace=True)
    assert listed() == {"Family": NEW, "Family (2)": OLD}
    forget(id)
    assert listed() == {"Family": OLD}
    forget(*kept_rules())
    assert not any(file.parent.iterdir())


def test_a_file_that_cannot_be_read_is_not_replaced(file):
    file.write_text('{"version": 99}')
    keep("Family", NEW)
    assert listed() == {"Family": NEW} and len(unreadable_rules()) == 1
