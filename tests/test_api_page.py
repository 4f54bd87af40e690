"""The API page is current, and the docstrings that it is made from describe all that they should."""

import dataclasses
import inspect
import pkgutil

import pytest

import chickensim
from chickensim import rl
from scripts import api_page

SHOWN = {name: item for group in api_page.contents().values() for name, item in group.items()}
FUNCTIONS = [name for name, item in SHOWN.items() if item.is_function]
CLASSES = [name for name, item in SHOWN.items() if name not in FUNCTIONS]


def described_arguments(function):
    return [entry.name for entry in api_page.entries(function, "parameters")]


def test_the_page_is_what_the_docstrings_give():
    assert api_page.PAGE.read_text(encoding="utf-8") == api_page.Page().text(), "Run `make api`."


def test_the_page_has_every_name_that_can_be_imported():
    grouped = [name for names in api_page.GROUPS.values() for name in names]
    assert sorted(grouped) == sorted([*chickensim.__all__, *(f"rl.{name}" for name in rl.__all__)])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_describes_its_arguments_and_its_result(name):
    imported = pkgutil.resolve_name(name)
    assert described_arguments(SHOWN[name]) == list(inspect.signature(imported).parameters)
    assert api_page.entries(SHOWN[name], "returns") or inspect.signature(imported).return_annotation is None


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_describes_its_fields(name):
    assert SHOWN[name].is_class
    assert SHOWN[name].docstring
    imported = pkgutil.resolve_name(name if "." in name else SHOWN[name].path)
    fields = dataclasses.fields(imported) if dataclasses.is_dataclass(imported) else ()
    assert {field.name for field in fields if not field.name.startswith("_")} <= set(api_page.attributes(SHOWN[name]))


@pytest.mark.parametrize("name", [name for name in CLASSES if api_page.methods(SHOWN[name])])
def test_a_class_describes_the_arguments_of_its_methods(name):
    for method in api_page.methods(SHOWN[name]):
        assert described_arguments(method) == [each.name for each in api_page.arguments(method)], method.path
