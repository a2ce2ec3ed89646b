import { useCallback, useEffect, useState } from "react";
import { listHosts, switchMachine } from "../host";
import type { Entry } from "../kit/Menu";
import { announce, HOST, report, showOverlay } from "../state";

export function useHosts(wanted = true) {
  const [hosts, setHosts] = useState<string[]>(HOST ? [HOST] : []);
  const reload = useCallback(() => listHosts().then(setHosts, report), []);
  useEffect(() => {
    if (wanted) void reload();
  }, [wanted, reload]);
  return { hosts, reload };
}

export function useMachineEntries(wanted: boolean): Entry[] {
  const others = [null, ...useHosts(wanted).hosts].filter((host) => host !== HOST);
  const switches = others.map(
    (host): Entry => ({
      label: host ? `Switch to the machine ${host}` : "Switch to this machine",
      icon: host ? "server" : "screen",
      act: () => {
        if (host) announce(`Connecting to ${host}…`);
        return switchMachine(host);
      },
    }),
  );
  const manage: Entry = {
    label: "Machines: add or remove an SSH host",
    icon: "plus",
    act: () => showOverlay("machines"),
  };
  return wanted ? [...switches, manage] : [];
}
