import copy
import json
import pickle

import packaging.version
import pytest
import yaml

from msjax.version import __version__ as version


@pytest.mark.parametrize("older", ["2.2", "2.3.0", "2.9.9", "1.10.1", "2", "2.3.0rc1", "2.10.0rc1", "2.2.x", "v2.4"])
def test_it_follows_older_versions(older):
    assert version > older and version >= older and older < version and older <= version
    assert not (version < older or version <= older or older > version or older >= version)


def test_later_and_equal_versions():
    assert version < "2.10.1" and version < "2.11.0a1" and version < "10.0"
    assert "2.10" <= version <= "2.10" and not version > "2.10"
    assert sorted([version, "2.9", "3"]) == ["2.9", "2.10.0", "3"]


def test_it_is_a_string_in_every_other_way():
    assert version == "2.10.0" and {"2.10.0": 1}[version] and repr(version) == "'2.10.0'"
    assert "" < version < "nightly"
    assert packaging.version.parse(version).release == (2, 10, 0)
    assert pickle.loads(pickle.dumps(version)) > "2.2" and copy.deepcopy(version) > "2.2"
    for dump in (json.dumps, yaml.dump, yaml.safe_dump):
        assert dump({"a": version, "b": version}) == dump({"a": "2.10.0", "b": "2.10.0"})
    with pytest.raises(TypeError):
        assert version > 2


def test_its_first_five_characters_are_three_numbers():
    assert list(map(int, version[:5].split("."))) == [2, 10, 0]
    assert (version[:4], version[0], version[2:5]) == ("2.10", "2", "10.")
