"""Made-up tables that the tests of several folders use."""

import numpy as np
import pandas as pd
import pytest


def survey(rows=600):
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=rows)
    plan = np.array(["Basic", "Plus", "Pro"])[group]
    plan[:3], plan[3:30] = ["Beta", "Trial", "Staff"], ""
    table = pd.DataFrame({"Customer": [f"C{i}" for i in range(rows)], "Plan": plan})
    table["Newsletter"] = np.where(
        rng.random(rows) < np.array([0.05, 0.95, 0.95])[group], "Yes", "no"
    )
    days = rng.integers(20, size=rows) + np.array([300, 100, 0])[group]
    table["last_order_date"] = pd.Timestamp("2026-12-31") - pd.to_timedelta(days, "D")
    return table.assign(Spend=rng.lognormal(4 + group, 0.2).round(2)), group


EVERY_KIND = ["Plan", "Newsletter", "last_order_date", "Spend"]


def answers_in_words():
    rng = np.random.default_rng(0)
    usual = np.array([[5, 4, 1], [1, 2, 5], [4, 1, 4]])[rng.integers(3, size=400)]
    ratings = pd.DataFrame(rng.normal(usual, 0.7).round().clip(1, 5), columns=list("ABC"))
    words = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    return ratings, ratings.map(lambda rating: words[int(rating) - 1])


def orders(seed=0, count=300, customers=40):
    """Lines with a product, a clerk and a town, each of which repeats as the customer does."""
    rng = np.random.default_rng(seed)
    order = np.sort(rng.integers(count, size=3 * count))
    who, product = rng.integers(customers, size=count)[order], rng.integers(90, size=len(order))
    day = pd.Timestamp("2026-01-01") + pd.to_timedelta(np.sort(rng.integers(200, size=count)), "D")
    lines = pd.DataFrame(
        {
            "Order": 50_000 + order,
            "Clerk": [f"U{i}" for i in rng.integers(8, size=count)[order]],
            "Product": [f"P{i}" for i in product],
            "Town": [f"Town {'ABCDEFGHIJKL'[i % 12]}" for i in who],
            "Customer": [f"K{i:03}" for i in who],
            "Date": day[order],
            "Quantity": rng.integers(1, 8, len(order)),
            "Price": rng.integers(150, 9000, 90)[product] / 100,
        }
    )
    return lines.assign(Amount=(lines.Quantity * lines.Price).round(2))


def spent(lines, amount="Amount"):
    return pytest.approx(lines.groupby("Customer")[amount].sum().to_dict())


def invoices(n, seed=0, customers=200):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "No": rng.integers(n // 3, size=n),
            "Who": [f"C{i}" for i in rng.integers(customers, size=n)],
            "Date": pd.Timestamp("2026-01-01")
            + pd.to_timedelta(rng.integers(300 * 24, size=n), "h"),
            "Dept": rng.choice(["Food", "Drink", "Home"], n),
            "Qty": rng.integers(-1, 9, n),
            "Price": rng.integers(1, 9999, n) / 100,
        }
    )


LINES = {"amount": ["Qty", "Price"], "category": "Dept", "date": "Date", "invoice": "No"}


LINES_DATA = {"id": "Who", "features": [], "lines": LINES}


LINES_TEXT = """No,Who,Date,Dept,Qty,Price
1,B,13/01/2026 09:00,Food,2,1.5
1,B,13/01/2026 09:00,Food,2,1.5
2,B,13/01/2026 17:00,food ,1,4
3,A,01/02/2026,Drink,10,2
4,A,03/02/2026,Drink,-1,2
5,,05/02/2026,Food,1,9
"""
