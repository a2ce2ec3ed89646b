"""The parts of a desktop that Reeve talks to over D-Bus: a tray and a notification service.

Prints what they are told, one JSON object a line. Reads `menu`, `choose ID` and `click ID` from stdin.
"""

import json
import sys

from gi.repository import Gio, GLib

INTERFACES = """<node>
<interface name="org.freedesktop.Notifications">
  <method name="Notify">
    <arg type="s"/><arg type="u"/><arg type="s"/><arg type="s"/><arg type="s"/><arg type="as"/><arg type="a{sv}"/>
    <arg type="i"/><arg type="u" direction="out"/>
  </method>
  <method name="CloseNotification"><arg type="u"/></method>
</interface>
<interface name="org.kde.StatusNotifierWatcher">
  <method name="RegisterStatusNotifierItem"><arg type="s"/></method>
  <property name="IsStatusNotifierHostRegistered" type="b" access="read"/>
</interface>
</node>"""
NOTIFICATIONS = ("/org/freedesktop/Notifications", "org.freedesktop.Notifications")

bus = Gio.bus_get_sync(Gio.BusType.SESSION)
item = None
shown = 0


def say(**fact):
    print(json.dumps(fact), flush=True)


def call(name, path, interface, method, signature, *values):
    return bus.call_sync(name, path, interface, method, GLib.Variant(signature, values), None, 0, 60_000).unpack()


def on_call(_bus, sender, _path, _interface, method, values, invocation):
    global item, shown
    if method == "Notify":
        shown += 1
        say(shown=shown, title=values[3], body=values[4])
        return invocation.return_value(GLib.Variant("(u)", (shown,)))
    if method == "CloseNotification":
        say(closed=values[0])
    else:
        item = (sender, values[0])
    return invocation.return_value(None)


def menu(method, signature, *values):
    (path,) = call(*item, "org.freedesktop.DBus.Properties", "Get", "(ss)", "org.kde.StatusNotifierItem", "Menu")
    return call(item[0], path, "com.canonical.dbusmenu", method, signature, *values)


def on_line(channel, _condition):
    verb, *rest = channel.readline().split()
    if verb == "click":
        bus.emit_signal(None, *NOTIFICATIONS, "ActionInvoked", GLib.Variant("(us)", (int(rest[0]), "default")))
    elif verb == "choose":
        menu("Event", "(isvu)", int(rest[0]), "clicked", GLib.Variant("i", 0), 0)
    else:
        entries = menu("GetLayout", "(iias)", 0, -1, [])[1][2] if item else []
        say(menu=[{"id": number, "label": about["label"]} for number, about, _ in entries if "label" in about])
    return True


paths = [NOTIFICATIONS[0], "/StatusNotifierWatcher"]
for path, interface in zip(paths, Gio.DBusNodeInfo.new_for_xml(INTERFACES).interfaces):
    bus.register_object(path, interface, on_call, lambda *_: GLib.Variant("b", True))
    call("org.freedesktop.DBus", "/", "org.freedesktop.DBus", "RequestName", "(su)", interface.name, 0)
GLib.io_add_watch(GLib.IOChannel.unix_new(sys.stdin.fileno()), GLib.PRIORITY_DEFAULT, GLib.IO_IN, on_line)
say(ready=True)
GLib.MainLoop().run()
