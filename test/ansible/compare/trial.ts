/** A playbook, and what both tools are given with it. */
export interface Trial {
  name: string;
  playbook: string;
  rolesPath: string[];
  vars: Record<string, unknown>;
  /** A script that prepares each twin. */
  before?: string;
  /** What the playbook reads, for the hash under which Ansible's side is kept. */
  sources: string[];
}
