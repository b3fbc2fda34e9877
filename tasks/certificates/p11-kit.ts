// p11-kit builds the bundle on RHEL and SUSE, and puts only authorities for servers in it.
import type { X509Certificate } from 'node:crypto';
import { fieldsOf, hexOf, isTrue, partsOf } from './der.ts';

const BASIC_CONSTRAINTS = '551d13';
const EXTENDED_KEY_USAGE = '551d25';
/** Server authentication, and any purpose. */
const FOR_SERVERS = ['2b06010505070301', '551d2500'];

/** Why p11-kit leaves it out, if it does. The reason completes "SUBJECT ...". */
export function p11KitTrouble(certificate: X509Certificate): string | undefined {
  const { version, issuer, subject, extensions } = fieldsOf(certificate);
  const [constraints, usage] = [BASIC_CONSTRAINTS, EXTENDED_KEY_USAGE].map((wanted) =>
    extensions.find(({ id }) => id === wanted),
  );
  const isAuthority = constraints
    ? isTrue(partsOf(constraints.value)[0])
    : !version && hexOf(issuer) === hexOf(subject);
  if (!isAuthority) return 'is no CA certificate';
  return usage && !partsOf(usage.value).some((purpose) => FOR_SERVERS.includes(hexOf(purpose)))
    ? 'has an extended key usage without server authentication'
    : undefined;
}
