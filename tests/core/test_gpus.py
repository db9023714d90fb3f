"""Which GPUs a machine has and which a run gets, against stand-ins for nvidia-smi, libcuda and ROCm's sysfs."""

import os
import subprocess
from uuid import UUID

import pytest

from core import gpus
from core.config.jobs import TRAIN
from core.config.options import Options
from core.gpus import CPU
from core.hardware import Machine
from core.launch.environment import visible_devices
from core.problems import UserError
from core.runs.record import RunRecord
from core.scheduler.queue import devices_wanted

A, B, C = (f"GPU-{start}-d72c-4106-c12f-20bd9faed9f6" for start in ("8932f937", "89aa0001", "c0ffee00"))
CARDS = f"""\
0, {A}, Tesla T4, 15360, [N/A]
1, {B}, NVIDIA GeForce RTX 4090, 24564, [N/A]
2, {C}, NVIDIA A100-SXM4-40GB, 40960, Disabled
"""
LARGE, SMALL = "MIG-c7384736-a75d-5afc-978f-d2f1294409fd", "MIG-a28ad590-3fda-56dd-84fc-0a0b96edc58d"
LISTING = f"""\
GPU 0: NVIDIA A100-SXM4-40GB (UUID: {A})
  MIG 3g.20gb     Device  0: (UUID: {LARGE})
  MIG 1g.5gb+me   Device  1: (UUID: {SMALL})
GPU 1: Tesla T4 (UUID: {B})
"""


@pytest.fixture(autouse=True)
def nothing_hidden(monkeypatch):
    for name in (*gpus.VISIBLE_DEVICES, "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("platform.system", lambda: "Linux")


@pytest.fixture
def nvidia_smi(tmp_path, monkeypatch):
    monkeypatch.setattr(gpus, "torch_backend", lambda: "cuda")
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def install(table, listing="", status=0):
        script = f"if [ \"$1\" = -L ]; then printf %s '{listing}'; else printf %s '{table}'; fi; exit {status}"
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def wanted(processes=1, **values):
    return devices_wanted(Options(model_name_or_path="a/b", dataset=["x"], **values), processes)


def as_a_worker(monkeypatch, devices):
    """The machine as the worker of a run on these devices finds it, and that worker's variables."""
    variables = visible_devices(RunRecord.new(TRAIN, "run", devices=devices))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return Machine.this(), variables


@pytest.mark.parametrize(
    ("visible", "devices", "name", "gib"),
    [
        (None, "012", "Tesla T4", 15),
        ("1", "1", "NVIDIA GeForce RTX 4090", 24),
        ("2, 0", "20", "NVIDIA A100-SXM4-40GB", 40),
        (f"{C},{B}", "21", "NVIDIA A100-SXM4-40GB", 40),
        ("GPU-89aa", "1", "NVIDIA GeForce RTX 4090", 24),
        ("0,2,-1,1", "02", "Tesla T4", 15),
        ("1,7,0", "1", "NVIDIA GeForce RTX 4090", 24),
    ],
)
def test_the_first_visible_card_is_described(nvidia_smi, monkeypatch, visible, devices, name, gib):
    nvidia_smi(CARDS)
    if visible:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    machine = Machine.this()
    assert (machine.devices, machine.gpu, round(machine.memory_gib)) == (tuple(devices), name, gib)


@pytest.mark.parametrize("visible", ["", "-1", "-1,0", "3", "GPU-89", "0,0", "NoDevFiles"])
def test_a_list_that_cuda_reads_as_empty_leaves_the_cpu(nvidia_smi, monkeypatch, visible):
    nvidia_smi(CARDS)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert Machine.this().gpu is None and wanted()["among"] == [CPU]


def test_gpu_ids_name_a_card_by_index_or_uuid_and_its_worker_sees_that_card(nvidia_smi, monkeypatch):
    nvidia_smi(CARDS)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", f"{C},{B}")
    assert wanted(gpu_ids=[B]) == wanted(gpu_ids=["1"]) == {"count": 1, "among": ["1"]}
    assert round(Machine.this().limited_to(["2", B]).memory_gib) == 24
    with pytest.raises(UserError, match="Its GPUs are: 2, 1"):
        wanted(gpu_ids=["0"])
    with pytest.raises(UserError):
        wanted(2, gpu_ids=["1", B])
    assert "4090" in as_a_worker(monkeypatch, ["1"])[0].gpu


def test_cudas_own_order_is_asked_of_the_driver(nvidia_smi, monkeypatch, tmp_path):
    nvidia_smi(CARDS)
    fastest_first = b"".join(UUID(uuid.removeprefix("GPU-")).bytes for uuid in (B, C, A))
    driver = f"""
        #include <stdlib.h>
        #include <string.h>
        static const unsigned char uuids[] = {{{", ".join(map(str, fastest_first))}}};
        int cuInit(unsigned flags) {{ return getenv("CUDA_VISIBLE_DEVICES") ? 100 : 0; }}
        int cuDeviceGetCount(int *count) {{ *count = 3; return 0; }}
        int cuDeviceGet(int *device, int ordinal) {{ *device = ordinal; return 0; }}
        int cuDeviceGetUuid(char *uuid, int device) {{ memcpy(uuid, uuids + 16 * device, 16); return 0; }}
    """
    command = ["cc", "-shared", "-fPIC", "-x", "c", "-o", tmp_path / "libcuda.so.1", "-"]
    subprocess.run(command, input=driver, text=True, check=True)
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    monkeypatch.setenv("CUDA_DEVICE_ORDER", "FASTEST_FIRST")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert "4090" in Machine.this().gpu and wanted()["among"] == ["1"]
    assert "4090" in as_a_worker(monkeypatch, ["1"])[0].gpu


def test_a_dgx_sparks_gpu_has_most_of_the_ram(nvidia_smi):
    nvidia_smi(f"0, {A}, NVIDIA GB10, [N/A], [N/A]\n")
    machine = Machine.this()
    assert (machine.gpu, machine.devices, machine.has_cuda) == ("NVIDIA GB10", ("0",), True)
    assert machine.memory_gib == pytest.approx(0.85 * machine.ram_gib)


def test_a_broken_card_or_driver_hides_no_other_card(nvidia_smi):
    lost = "Unable to determine the device handle for GPU0000:02:00.0: Unknown Error\n"
    nvidia_smi(f"0, {A}, Tesla T4, 15360, [N/A]\n{lost}", status=15)
    assert Machine.this().devices == ("0",)
    nvidia_smi("Failed to initialize NVML: Driver/library version mismatch\n", status=18)
    assert Machine.this().gpu is None


def test_each_mig_instance_takes_one_run_of_one_process(nvidia_smi, monkeypatch):
    table = f"0, {A}, NVIDIA A100-SXM4-40GB, [Insufficient Permissions], Enabled\n1, {B}, Tesla T4, 15360, [N/A]\n"
    nvidia_smi(table, LISTING)
    machine = Machine.this()
    assert (machine.devices, machine.memory_gib) == ((LARGE, SMALL, B), 19)
    assert wanted(gpu_ids=["1"])["among"] == [B]
    with pytest.raises(UserError):
        wanted(2)
    worker, _ = as_a_worker(monkeypatch, [SMALL])
    assert (worker.gpu, worker.memory_gib) == ("NVIDIA A100-SXM4-40GB MIG 1g.5gb+me", 4.75)


@pytest.fixture
def rocm(tmp_path, monkeypatch):
    """A CPU, an RX 7900 XTX, a card that this container was not given, an MI210, and a Ryzen's own graphics."""
    monkeypatch.setattr(gpus, "torch_backend", lambda: "hip")
    monkeypatch.setattr(gpus, "ROOT", tmp_path)

    def write(path, content=""):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(content)

    nodes = {0: (0, 128), 1: (110000, 24), 2: (90402, 192), 9: (90010, 64), 10: (100306, 0.5)}
    for number, (target, gib) in nodes.items():
        node = f"sys/class/kfd/kfd/topology/nodes/{number}"
        properties = f"cpu_cores_count {0 if target else 32}\nsimd_count {192 if target else 0}\n"
        properties += f"gfx_target_version {target}\ndrm_render_minor {127 + number}\nunique_id {0xABC0 + number}\n"
        write(f"{node}/properties", properties)
        write(f"{node}/mem_banks/0/properties", f"heap_type 1\nsize_in_bytes {int(gib * 2**30)}\nflags 0\n")
    for device in ("kfd", "dri/renderD128", "dri/renderD136", "dri/renderD137"):
        write(f"dev/{device}")
    write("sys/class/drm/renderD136/device/product_name", "AMD Instinct MI210\n")


@pytest.mark.parametrize(
    ("variables", "devices", "name", "gib"),
    [
        ({}, "01", "AMD gfx1100", 24),
        ({"HIP": "1,0"}, "10", "AMD Instinct MI210", 64),
        ({"CUDA": "1"}, "1", "AMD Instinct MI210", 64),
        ({"HIP": "2", "CUDA": "1"}, "2", "AMD gfx1036", 0.5),
        ({"ROCR": "GPU-000000000000abc9"}, "1", "AMD Instinct MI210", 64),
        ({"ROCR": "2,1", "HIP": "1"}, "1", "AMD Instinct MI210", 64),
    ],
)
def test_rocms_gpus_are_found_and_a_worker_sees_the_one_that_it_was_given(
    rocm, monkeypatch, variables, devices, name, gib
):
    for prefix, value in variables.items():
        monkeypatch.setenv(f"{prefix}_VISIBLE_DEVICES", value)
    machine = Machine.this()
    assert (machine.devices, machine.gpu, machine.memory_gib) == (tuple(devices), name, gib)
    worker, given = as_a_worker(monkeypatch, [devices[0]])
    assert (worker.devices, worker.gpu) == ((devices[0],), name)
    assert (given["ROCR_VISIBLE_DEVICES"], given["HIP_VISIBLE_DEVICES"]) == (devices[0], "0")


@pytest.mark.parametrize("prefix", ["ROCR", "HIP", "CUDA"])
def test_an_empty_list_hides_rocms_gpus(rocm, monkeypatch, prefix):
    monkeypatch.setenv(f"{prefix}_VISIBLE_DEVICES", "")
    assert wanted()["among"] == [CPU]


def test_one_process_under_slurm_gets_the_first_of_its_gpus(rocm, monkeypatch):
    monkeypatch.setenv("HIP_VISIBLE_DEVICES", "1,0")
    assert as_a_worker(monkeypatch, None)[0].devices == ("1",)


def test_the_backend_is_the_one_that_torch_reports():
    import torch

    assert gpus.torch_backend() == ("hip" if torch.version.hip else "cuda" if torch.version.cuda else None)
