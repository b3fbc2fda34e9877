import { SUDO_PASSWORD } from './image/images.ts';
import { pull } from './machine/cri.ts';
import { exec } from './machine/exec.ts';
import { powerOff, powerOn } from './machine/power.ts';
import { snapshot } from './machine/snapshot.ts';
import { cutLink, isOnController, restoreLink } from './network/network.ts';
import { CA_FILE, IDENTITY_FILE, KNOWN_HOSTS_FILE, MIRROR_CA_FILE } from './paths.ts';
import { proxyLog, setProxyLogin } from './proxy.ts';
import { reset } from './reset.ts';
import { readState } from './state.ts';
import { findMachine, GATEWAY, NODES, REGISTRY_IMAGE, SPARES } from './topology.ts';

export type Lab = ReturnType<typeof describeLab>;

export function attachLab(): Lab {
  if (!isOnController()) {
    throw new Error('This process is not inside the lab. Start it with withLab() or "npm run lab -- exec -- COMMAND".');
  }
  return describeLab();
}

export function describeLab() {
  return {
    nodes: structuredClone(NODES),
    spares: structuredClone(SPARES),
    node: (name: string) => structuredClone(findMachine(name)),
    identityFile: IDENTITY_FILE,
    knownHostsFile: KNOWN_HOSTS_FILE,
    caFile: CA_FILE,
    mirrorCaFile: MIRROR_CA_FILE,
    proxyUrl: `http://${GATEWAY.address}:3128`,
    authProxyUrl: `http://${GATEWAY.address}:3129`,
    image: REGISTRY_IMAGE,
    sudoPassword: SUDO_PASSWORD,
    debian: readState().debian,
    exec,
    reset,
    powerOff,
    powerOn,
    cutLink,
    restoreLink,
    pull,
    proxyLog,
    setProxyLogin,
    snapshot,
  };
}
