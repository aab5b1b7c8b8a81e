"""Install published MindSpore libraries, each in an environment of its own, and run their jobs on this checkout.

    python bench/libraries [LIBRARY[/JOB] ...] [--checkouts FOLDER]

Each folder here has a `library.toml` and its jobs, which are plain MindSpore programs. A job starts cold, with default
settings, in an empty folder. The libraries are installed as a user would, by `msjax install`.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "msjax", "bench-libraries")
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith(("JAX_", "XLA_", "PYTHON"))}


def install(folder, settings, wheels):
    """A new environment's python, with msjax, the library and what its checks need."""
    python, uv = folder / "bin" / "python", [sys.executable, "-m", "uv", "--quiet"]
    pins = ROOT / ".ci" / f"constraints-{sys.version_info.major}.{sys.version_info.minor}.txt"
    constraints = ["--constraints", pins] if pins.exists() else []
    options = [f"--{option}={value}" for option in ("without", "override") for value in settings.get(option, ())]
    environment = CLEAN | ({"UV_FIND_LINKS": str(wheels)} if wheels else {})
    for command in (
        [*uv, "venv", "--clear", "--python", sys.executable, folder],
        [*uv, "pip", "install", "--python", python, *constraints, "--editable", ROOT],
        [python, "-m", "msjax", "install", *options, *settings["install"], *settings.get("check", ())],
    ):
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"Installing {settings['install']} failed:\n{done.stderr}")
    return python


def run(python, job, checkout):
    """Whether the job passed, its CPU seconds, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        environment = CLEAN | ({"LIBRARY_CHECKOUT": str(checkout)} if checkout else {})
        command = [python, "-m", "msjax", "run", job]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return not done.returncode, seconds, done.stdout + done.stderr * bool(done.returncode)


def checkout_of(settings, checkouts):
    if "repository" not in settings:
        return None
    name = settings["repository"].rpartition("/")[2]
    if checkouts is None or not (checkouts / name).is_dir():
        sys.exit(f"Give --checkouts a folder with '{name}': {settings['repository']} at {settings['revision']}.")
    return (checkouts / name).resolve()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("only", nargs="*", metavar="LIBRARY[/JOB]", help="by default all")
    parser.add_argument("--checkouts", type=Path, help="a folder with the repositories whose own scripts are run")
    parser.add_argument("--environments", type=Path, default=CACHE, help="where to install, outside the checkout")
    parser.add_argument("--wheels", type=Path, help="a folder of wheels to prefer, such as PyTorch's CPU build")
    parser.add_argument("--no-checks", action="store_true", help="do not install the peers that jobs compare with")
    options = parser.parse_args()
    jobs = {f"{job.parent.name}/{job.stem}": job for job in sorted(HERE.glob("*/[!_]*.py"))}
    if unknown := set(options.only) - {*jobs, *(job.parent.name for job in jobs.values())}:
        parser.error(f"there is no {', '.join(unknown)}. The jobs are {', '.join(jobs)}")
    jobs = {name: job for name, job in jobs.items() if not options.only or {name, job.parent.name} & set(options.only)}
    libraries = {job.parent: tomllib.loads((job.parent / "library.toml").read_text()) for job in jobs.values()}
    checkouts = {library: checkout_of(settings, options.checkouts) for library, settings in libraries.items()}
    failed = []
    for library, settings in libraries.items():
        settings |= {"check": []} if options.no_checks else {}
        python = install(options.environments.resolve() / library.name, settings, options.wheels)
        for name in (name for name, job in jobs.items() if job.parent == library):
            passed, seconds, output = run(python, jobs[name], checkouts[library])
            print(f"{name}: {'passed' if passed else 'FAILED'} in {seconds:.0f} CPU seconds")
            print(*(f"    {line}" for line in output.splitlines()[-40:]), sep="\n", flush=True)
            failed += [name] * (not passed)
    print(f"{len(jobs) - len(failed)} of {len(jobs)} jobs passed", *failed, sep="\n    failed: ")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
