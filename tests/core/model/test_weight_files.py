import json

import pytest

from core.model.weight_files import weight_files


def write_index(folder, *shards):
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": dict(enumerate(shards))}))


def test_the_files_are_those_that_transformers_prefers(tmp_path):
    def names():
        return [file.name for file in weight_files(tmp_path)]

    (tmp_path / "consolidated.safetensors").touch()
    assert names() == []
    (tmp_path / "pytorch_model.bin").touch()
    assert names() == ["pytorch_model.bin"]
    write_index(tmp_path, "b.safetensors", "a.safetensors", "b.safetensors")
    assert names() == ["a.safetensors", "b.safetensors"]
    (tmp_path / "model.safetensors").touch()
    assert names() == ["model.safetensors"]


def test_an_index_cannot_name_a_file_outside_its_folder(tmp_path):
    for shard in ("../other.safetensors", str(tmp_path / "other.safetensors")):
        write_index(tmp_path, shard)
        with pytest.raises(ValueError, match="outside its folder"):
            weight_files(tmp_path)
