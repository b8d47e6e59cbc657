import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import parity as pt
from parity import r

pytestmark = pytest.mark.live_r

SCRIPT = """
    add <- function(a, b = 1) a + b
    dotted <- function(max.p = 0, lambda = 0, own_name = 0) c(max.p, lambda, own_name)
    draw <- function() runif(1)
    process <- function() Sys.getpid()
    fail <- function(y) stop("no good: ", length(y))
    warn <- function() { warning("first"); warning("first"); as.integer("x"); 1 }
    strict <- function() { old <- options(warn = 2); on.exit(options(old)); as.integer("x") }
    leave <- function() { cat("goodbye"); quit(status = 0) }
    crash <- function() tools::pskill(Sys.getpid(), tools::SIGKILL)
    spin <- function() repeat cat("busy")
    recurse <- function() recurse()
    recurse_in_c <- function() { options(expressions = 5e5); lapply(1, function(i) recurse_in_c()) }
    shout <- function() {
      for (i in 1:5000) cat(strrep("x", 1000), "\\n")
      system("head -c 3000000 /dev/zero")
      message("the end")
      7
    }
    listen <- function() c(length(readLines("stdin")), nchar(readline()), interactive())
    signal <- function() stop(simpleCondition("of my own"))
    nest <- function() Reduce(function(inner, i) list(inner), 1:3000, 0)
    needs_package <- function() library(notapackage)
    needs_namespace <- function() notapackage::f()
    needs_file <- function() read.csv("absent.csv")
    spline_columns <- function() { library(splines); ncol(bs(1:9, df = 4)) }
    draws_a_plot <- function() { plot(1:3); list.files() }
"""


@pytest.fixture(scope="module")
def function(tmp_path_factory):
    script = tmp_path_factory.mktemp("a folder é") / "my script.R"
    script.write_text(SCRIPT)
    return lambda name, **options: pt.RFunction(script, name, **options)


def test_arguments_go_by_position_and_by_name(function):
    assert function("add")(2) == 3
    assert function("add")(b=np.array([1.0, 2.0]), a=1).tolist() == [2, 3]
    assert function("dotted")(max_p=1, lambda_=2, own_name=3).tolist() == [1, 2, 3]
    assert function("dotted")(**{"max.p": 4})[0] == 4


def test_a_seed_is_set_before_every_call(function):
    draw = function("draw", seed=130)
    assert draw() == draw() == 0.9502324506174773
    assert function("draw")() == function("draw", seed=1)()


def test_a_scripts_own_seed_is_honoured(write):
    script = write("seeded.R", "set.seed(130); first <- runif(1); draw <- function() runif(1)")
    draw = pt.RFunction(script, "draw")
    assert draw() == draw() == 0.24872929975390434


def test_an_error_names_the_function_and_keeps_the_worker(function):
    before = function("process")()
    with pytest.raises(pt.RError, match=r"fail\(\) in my script.R failed.*no good: 100000$"):
        function("fail")(np.zeros(100_000))
    assert function("process")() == before


def test_warnings_arrive_once_each(function):
    with pytest.warns(pt.RWarning) as caught:
        assert function("warn")() == 1
    assert [str(each.message).partition(": ")[2] for each in caught] == [
        "first",
        "NAs introduced by coercion",
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("leave", r"(?s)quit\(\).*goodbye"),
        ("crash", "crashed or was killed"),
        ("recurse", "infinite recursion|stack"),
        ("recurse_in_c", "stack"),
        ("signal", "of my own"),
        ("nest", "more than 200 deep"),
        ("strict", "converted from warning"),
        ("needs_package", "notapackage is not installed. Run .*install.*notapackage"),
        ("needs_namespace", "notapackage is not installed"),
        ("needs_file", "absent.csv"),
        ("misspelt", "no such function. Its functions: add, crash"),
    ],
)
def test_a_failure_is_explained_and_the_next_call_works(function, name, message):
    with pytest.raises(pt.RError, match=message):
        function(name)()
    assert function("add")(1) == 2


def test_an_endless_loop_is_stopped(function):
    with pytest.raises(pt.RTimeoutError, match=r"time limit of 0\.3 s"):
        function("spin", timeout=0.3)()
    assert function("add")(1) == 2


def test_megabytes_of_printing_do_no_harm(function, capfd):
    shout = function("shout")
    assert shout() == 7
    assert shout.last.printed.endswith("the end\n")
    assert len(shout.last.printed) <= 20_000
    assert capfd.readouterr() == ("", "")


def test_a_script_cannot_read_the_protocol_or_wait_for_a_person(function):
    assert function("listen", timeout=30)().tolist() == [0, 0, 0]


def test_library_works_and_a_plot_leaves_no_file(function):
    assert function("spline_columns")() == 4
    assert function("draws_a_plot")() == "my script.R"


def test_a_syntax_error_has_its_place_and_an_edit_is_noticed(write):
    script = write("broken.R", "f <- function() 1\ng <- function( {")
    f = pt.RFunction(script, "f")
    with pytest.raises(pt.RError, match=r"broken\.R:2:16: unexpected '\{'"):
        f()
    write("broken.R", "f <- function() 2")
    assert f() == 2


def test_sourced_files_are_found_followed_and_kept_apart(write):
    for side in "ab":
        write(f"{side}/lib/helper.R", f"helper <- function() '{side}'")
    plain = write("a/main.R", "source('lib/helper.R'); f <- function() helper()")
    by_frame = write(
        "b/main.R",
        "source(file.path(dirname(sys.frame(1)$ofile), 'lib/helper.R')); f <- function() helper()",
    )
    a, b = pt.RFunction(plain, "f"), pt.RFunction(by_frame, "f", cwd=plain.parent)
    assert [a(), b(), a()] == ["a", "b", "a"]
    write("a/lib/helper.R", "helper <- function() 'c'")
    assert a() == "c"


def test_a_script_may_redefine_or_remove_anything(write):
    text = """
        rm(list = ls(all.names = TRUE))
        serialize <- c <- list <- serve <- function(...) stop("masked")
        sink(tempfile())
        f <- function(x) { warning("kept"); nchar(x) }
    """
    with pytest.warns(pt.RWarning, match="kept"):
        assert pt.RFunction(write("tidy.R", text), "f")("abc") == 3


def test_text_is_utf8_in_any_locale(write, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    script = write("text.R", "\ufefff <- function(x) paste(nchar(x), toupper(x), 'ø')")
    assert pt.RFunction(script, "f")("é") == "1 É ø"


def test_threads_get_their_own_answers(function):
    add = pickle.loads(pickle.dumps(function("add")))
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(add, range(50))) == list(range(1, 51))


def test_many_calls_run_on_several_workers(write):
    script = write("slow.R", "f <- function(i) { Sys.sleep(0.05); c(i, Sys.getpid()) }")
    answers = r.run_all([r.Call(script, "f", (i,)) for i in range(6)], workers=2)
    assert [answer.value[0] for answer in answers] == list(range(6))
    assert len({answer.value[1] for answer in answers}) == 2


def test_an_r_function_is_a_model_in_a_backtest(write):
    script = write("model.R", "f <- function(y, h) rep(y[length(y)], h)")
    models = {"r": pt.Function(pt.RFunction(script, "f")), "naive": pt.Naive()}
    scores = pt.backtest(np.arange(30.0) ** 2, models, h=2, n_jobs=1).accuracy()
    assert scores.loc["r", "RMSE"] == scores.loc["naive", "RMSE"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"seed": 1.5}, "whole"), ({"timeout": 0}, "above 0"), ({"cwd": "absent"}, "folder")],
)
def test_bad_options(function, options, message):
    with pytest.raises(pt.InputError, match=message):
        function("add", **options)


def test_a_missing_script():
    with pytest.raises(pt.InputError, match="no R script at"):
        pt.RFunction("absent.R", "f")


def test_a_script_in_the_encoding_of_windows_is_read_to_its_end(tmp_path):
    script = tmp_path / "legacy.R"
    script.write_bytes('f <- function() "old"\n# Prüfung\nf <- function() "5 €"'.encode("cp1252"))
    assert pt.RFunction(script, "f")() == "5 €"


def test_a_script_in_an_unknown_encoding_is_refused(tmp_path):
    script = tmp_path / "legacy.R"
    script.write_bytes("f <- function() 1\n# 予測、\nf <- function() 2".encode("shift_jis"))
    with pytest.raises(r.RError, match="Line 2 is not UTF-8"):
        pt.RFunction(script, "f")()
