"""The generated code matches the schemas."""

import importlib

import pytest
from google.protobuf import descriptor_pb2
from support import ROOT, run_python


def without_json_names(messages):
    for message in messages:
        for field in message.field:
            field.ClearField("json_name")
        without_json_names(message.nested_type)


@pytest.mark.parametrize("schema", sorted(path.name for path in (ROOT / "proto").glob("*.proto")))
def test_generated_code_is_current(schema, tmp_path):
    run_python("-m", "grpc_tools.protoc", "-Imsjax/_proto=proto", f"-o{tmp_path / 'set'}", f"proto/{schema}", cwd=ROOT)
    (expected,) = descriptor_pb2.FileDescriptorSet.FromString((tmp_path / "set").read_bytes()).file
    without_json_names(expected.message_type)
    module = importlib.import_module(f"msjax._proto.{schema.removesuffix('.proto')}_pb2")
    assert descriptor_pb2.FileDescriptorProto.FromString(module.DESCRIPTOR.serialized_pb) == expected, (
        "run proto/generate"
    )
