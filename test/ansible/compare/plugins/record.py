"""A callback that appends the outcome of each task to the file COMPARE_EVENTS, as a line of JSON."""
import json
import os

from ansible.errors import AnsibleError
from ansible.plugins.callback import CallbackBase
from ansible.plugins.connection import local


def refuse(*_args, **_keywords):
    raise AnsibleError("The comparison runs nothing on the controller. Delegate to one of the nodes instead.")


# Workers are forks of this process, so this holds however a playbook asks for a local connection.
local.Connection.exec_command = local.Connection.put_file = local.Connection.fetch_file = refuse


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "record"
    CALLBACK_NEEDS_ENABLED = False

    def v2_runner_on_ok(self, result):
        if result.is_changed():
            self.write(result, changed=True)
        if "results" not in result.result:
            self.v2_runner_item_on_ok(result)

    def v2_runner_item_on_ok(self, result):
        if result.task.action.split(".")[-1] != "debug":
            return
        for key in ("msg", result.task.args.get("var")):
            if isinstance(key, str) and key in result.result:
                self.write(result, printed=result.result[key], variable=result.task.args.get("var"))
                return

    def v2_runner_on_failed(self, result, ignore_errors=False):
        if not ignore_errors:
            self.write(result, failure=result.result.get("msg", "failed"))

    def v2_runner_on_unreachable(self, result):
        self.write(result, failure=result.result.get("msg", "unreachable"))

    def write(self, result, **event):
        event.update(node=result.host.name, task=result.task.name or result.task.action)
        with open(os.environ["COMPARE_EVENTS"], "a", encoding="utf-8") as file:
            print(json.dumps(event, default=str), file=file)
