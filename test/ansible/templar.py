"""Renders templates with ansible-core's templar. It runs no playbook and no module.

Reads {"variables": ..., "folder": ..., "cases": [{"use": ..., "source": ...}]} as JSON, and prints one result for each case.
"""
import copy
import json
import sys
import warnings

from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar, trust_as_template

warnings.simplefilter("ignore")
init_plugin_loader()
order = json.load(sys.stdin)
loader = DataLoader()
loader.set_basedir(order["folder"])


def render(use, source):
    templar = Templar(loader=loader, variables=copy.deepcopy(order["variables"]))
    if use == "condition":
        return templar.evaluate_conditional(trust_as_template(source))
    if use == "value":
        return templar.template(trust_as_template(source))
    templar = templar.copy_with_new_env(searchpath=[order["folder"]])
    text = templar.template(trust_as_template(source), escape_backslashes=False)
    return "" if text is None else str(text)


def result(case):
    try:
        return {"value": json.loads(json.dumps(render(case["use"], case["source"]), allow_nan=False))}
    except Exception as error:
        return {"error": str(error)[:200]}


json.dump([result(case) for case in order["cases"]], sys.stdout)
