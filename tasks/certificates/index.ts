// Reading certificates, for the tasks that take them. This folder is no task itself.
export { covers, type TlsReader, tlsReader } from './identities.ts';
export { type Identity, identityContent } from './keys.ts';
export { p11KitTrouble } from './p11-kit.ts';
export { dateTrouble, dayOf, daysLeft, describeCertificate, parseCertificates, SOON_DAYS, subjectOf } from './parse.ts';
export { distinct, readCertificates, readChain } from './sources.ts';
