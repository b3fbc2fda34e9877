# The job of site.yaml, in pyinfra.
from pyinfra import host
from pyinfra.operations import apt, files, server, systemd


def write(entries):
    return [files.put(src=f"files/{host.name}{one['path']}", dest=one["path"], mode=one["mode"]) for one in entries]


def after(operations):
    return host.when(lambda: any(operation.changed for operation in operations))


services = write(host.data.files["services"])
write(host.data.files["users"])
certificates = write(host.data.files["certificates"])
with after(services):
    systemd.daemon_reload()
with after(certificates):
    server.shell("update-ca-certificates")
if host.data.runs_containerd:
    with after(services + certificates):
        systemd.service("containerd", restarted=True)

if host.data.is_balancer:
    apt.packages(["haproxy", "keepalived", "socat"], no_recommends=True, update=True, cache_time=3600)
    with after(write(host.data.files["balancers"])):
        systemd.daemon_reload()
    for name, path, mode in [
        ("haproxy", "/etc/haproxy/haproxy.cfg", "644"),
        ("keepalived", "/etc/keepalived/keepalived.conf", "600"),
    ]:
        configuration = write([{"path": path, "mode": mode}])
        systemd.service(name, running=True, enabled=True)
        with after(configuration):
            systemd.service(name, reloaded=True)
