"""`--open`, with scripts in place of the browsers and of WSL's programs."""
import os
import signal
from pathlib import Path

import pytest
from made_report import ROOT

GPT2 = ROOT / "tests/e2e/reports/gpt2-h200.cuprobe"


def install(machine, name, ending="exit 0"):
    script = f'#!/bin/sh\nprintf "%s\\n" "${{0##*/}}" "$@" >>{machine.root}/calls\n{ending}\n'
    return machine.install_script(name, script)


def opened(machine, *flags, **env):
    result = machine.cuprobe("report", GPT2, "--open", *flags, env=env)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return (machine.root / "calls").read_text().splitlines()


@pytest.fixture
def wsl(machine):
    machine.install_script("bin/wslpath", '#!/bin/sh\nprintf \'W:\\\\%s\\n\' "${2##*/}"\n')
    install(machine, "bin/explorer.exe", "exit 1")
    install(machine, "bin/xdg-open")
    return machine


def test_a_desktop_gets_a_page_in_the_cache_which_keeps_ten(machine):
    install(machine, "bin/xdg-open")
    cache = machine.root / "home/.cache/cuprobe/reports"
    cache.mkdir(parents=True)
    for number in range(12):
        (cache / f"page-1-1-{number}.html").touch()
        os.utime(cache / f"page-1-1-{number}.html", (0, 0))
    program, page = opened(machine, DISPLAY=":0")
    assert (program, Path(page).parent, len(list(cache.iterdir()))) == ("xdg-open", cache, 10)
    assert Path(page).read_text().startswith("<!DOCTYPE html>")


def test_browser_is_tried_in_order_and_no_shell_reads_the_name(machine):
    install(machine, "bin/broken", "exit 3")
    install(machine, "bin/good")
    name = "-$(touch x); 'a b'"
    page = str(machine.folder / name)
    assert opened(machine, "-o", name, BROWSER=":absent:broken:good --new %s --last:broken") == [
        "broken", page, "good", "--new", page, "--last"]
    assert os.listdir(machine.folder) == [name]


def test_a_browser_that_keeps_running_is_not_awaited(machine):
    install(machine, "bin/slow", f"echo $$ >>{machine.root}/calls; exec /bin/sleep 300")
    os.kill(int(opened(machine, BROWSER="slow")[-1]), signal.SIGKILL)


def test_wsl_uses_the_windows_browser_even_with_a_display(wsl):
    assert opened(wsl, "-o", "a.html", DISPLAY=":0") == ["explorer.exe", "W:\\a.html"]


def test_a_chosen_windows_browser_gets_a_windows_path(wsl):
    chrome = install(wsl, "Program Files/chrome.exe")
    assert opened(wsl, "-o", "a.html", BROWSER=str(chrome)) == ["chrome.exe", "W:\\a.html"]


def test_without_a_browser_the_page_is_kept_and_named(machine):
    install(machine, "bin/xdg-open")
    result = machine.cuprobe("diff", GPT2, GPT2, "--open", "-o", "a.html")
    assert result.returncode == 2 and f"set BROWSER, or copy {machine.folder}/a.html" in result.stderr
    assert "viewer/diff.js" in (machine.folder / "a.html").read_text()[-100:] and not (machine.root / "calls").exists()


def test_only_html_is_opened(machine):
    result = machine.cuprobe("report", GPT2, "--open", "--format", "csv")
    assert (result.returncode, result.stderr) == (2, "cuprobe: --open shows html, so it cannot go with --format csv\n")
