"""The logger."""

from support import run_python


def test_the_logger_follows_the_environment(monkeypatch):
    monkeypatch.setenv("GLOG_v", "1")
    done = run_python("-c", "from msjax import log; log.debug('no'); log.info('%d items', 3); print(log.get_level())")
    assert done.stdout == "1\n"
    assert (done.stderr[:10], done.stderr.split(" [")[-1]) == ("[INFO] ME(", "<string>:1] 3 items\n")
