"""The commands and code that the manual shows."""

import re
import shutil

import pandas as pd
import pytest
from pages import Page
from samples import orders
from support import ROOT, Project, paths, shell, wholesale

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def follow(folder, page, which=slice(None)):
    return shell(folder, "bash", "-euc", "\n".join(blocks(ROOT / "docs" / page, "sh")[which]))


@pytest.mark.slow
def test_own_data(tmp_path):
    wholesale(ids=True).to_excel(tmp_path / "customers.xlsx", index=False)
    follow(tmp_path, "your-data.md", slice(1))
    assert Project(tmp_path / "my-project").json("summary")["rows"] == 440


@pytest.mark.slow
def test_the_tutorial_and_its_figures(tmp_path):
    shutil.copytree(ROOT / "data/raw", tmp_path / "clone/data/raw")
    said, page = follow(tmp_path / "clone", "tutorial.md"), (ROOT / "docs/tutorial.md").read_text()
    said += Page((tmp_path / "wholesale" / paths.report).read_text("utf-8")).text
    shown = re.findall(r"\| \d \| (.*?) \|", page) + re.findall(r"\d+[.,]\d+%?|\b\d{3}\b", page)
    assert len(shown) > 15 and [each for each in shown if each not in said] == []
    visits = pd.read_excel(tmp_path / "wholesale/visits.xlsx")
    assert visits.groupby("name").value.mean().idxmax() == "Large kitchens"


@pytest.mark.slow
def test_a_month(tmp_path):
    lines = orders().sort_values("Date")
    (tmp_path / "orders").mkdir()
    lines[:-100].to_csv(tmp_path / "orders/so-far.csv", index=False)
    lines[-200:].to_csv(tmp_path / "november.csv", index=False)
    lines.to_csv(tmp_path / "new-customers.csv", index=False)
    shell(
        tmp_path,
        "bash",
        "-euc",
        "elbowroom init my-project --data orders; cd my-project; dvc repro",
    )
    project = Project(tmp_path / "my-project")
    said = follow(project.folder, "refreshing.md", slice(-1))
    assert f"Scored {lines.Customer.nunique()} customers" in said and "borders were kept" in said
    assert re.search(r"in another file +100 ", said)
    assert project.csv("segments").name[:2].tolist() == ["Cafés", "Grocers"]


@pytest.mark.slow
def test_side_tables_then_a_history(tmp_path):
    lines = orders().rename(columns={"Product": "product_id", "Customer": "customer_id"})
    lines.to_csv(tmp_path / "lines.csv", index=False)
    products = lines[["product_id"]].drop_duplicates().assign(Department="Food")
    products.to_excel(tmp_path / "products.xlsx", index=False)
    (tmp_path / "people.csv").write_text("customer_id,Age\nK001,30\nK002,41\n")
    follow(tmp_path, "your-data.md", slice(1, None))
    project = Project(tmp_path / "my-project")
    project.shell("dvc", "repro", "fit")
    assert "Wrote" in follow(project.folder, "refreshing.md", slice(-1, None))
    tracked = project.shell("git", "ls-files", "data/raw").split()
    assert tracked == [f"data/raw/{n}.dvc" for n in ("lines.csv", "people.csv", "products.xlsx")]


@pytest.mark.slow
def test_experiments(tmp_path):
    shell(tmp_path, "elbowroom", "init", "p")
    repository = Project(tmp_path / "p")
    repository.set(elbow={"k_max": 2}).shell("dvc", "repro")
    repository.shell("bash", "-euc", "git add --all; git commit --message results")
    follow(repository.folder, "experiments.md")
    plots = (repository.folder / "dvc_plots/index.html").read_text("utf-8")
    assert "Elbow curve" in plots and "Customers in each segment" in plots
    shown = repository.shell("dvc", "exp", "show", "--csv")
    assert "1604.0163" in shown and "915.364017" in shown  # the queued k = 3 and k = 6


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_python_runs(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
    if page.name != "scale.md":  # needs a cluster: see test_cluster.py
        for code in blocks(page, "python"):
            exec(code, {})


def test_the_benchmarks_import_what_exists():
    source = "\n".join(path.read_text("utf-8") for path in (ROOT / "benchmarks").glob("*.py"))
    statements = re.findall(r"(?m)^from elbowroom\S* import [\w, ]+$", source)
    assert len(statements) > 5
    exec("\n".join(statements), {})
