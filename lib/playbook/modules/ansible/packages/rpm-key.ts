import { choice, flag } from '../../../../document/fields.ts';
import { rpmKey as trustedKey } from '../../../../resources/packages/rpm-key.ts';
import { defineModule, failure, question, SLOT, type Work } from '../../module.ts';
import { commaList, required } from '../../params.ts';
import { word } from './built.ts';
import { afterDownload, isUrl, shownUrl } from './download.ts';
import { withKeyAt, withKeyFile } from './key-file.ts';
import { hasId, isArmored, keysIn, parseId } from './openpgp.ts';
import { outcomeOf } from './outcome.ts';

const placement = { slot: SLOT.scripts };

export const rpmKey = defineModule({
  name: 'rpm_key',
  summary: 'Adds a key to those that rpm trusts, or removes it.',
  differences: [
    'It needs no gpg.',
    'A plan downloads no key, so it goes by the last one that the node has downloaded.',
  ],
  params: {
    key: required(word),
    state: choice(['present', 'absent']),
    fingerprint: commaList(word),
    validate_certs: flag(),
  },
  build({ key, state = 'present', fingerprint = [], validate_certs }, context) {
    const withContent = (content: Buffer): Work => {
      const keys = keysIn(content);
      const id = keys[0]?.fingerprints[0]?.slice(-16);
      if (!id || !isArmored(content)) return failure(`Not a public key: ${shownUrl(key)}`);
      const known = keys.flatMap(({ fingerprints }) => fingerprints);
      const wrong = fingerprint.filter((one) => one && !known.includes(parseId(one) ?? ''));
      if (state === 'present' && wrong.length > 0)
        return failure(
          `The specified fingerprint, '${wrong.join(', ')}', does not match any key fingerprints in '${known.join(', ')}'`,
        );
      return { resources: [trustedKey(id, state === 'present' ? String(content) : null)], placement };
    };
    if (isUrl(key))
      return withKeyAt({ url: key, validateCerts: validate_certs }, context, withContent, () =>
        afterDownload(shownUrl(key), state === 'present' ? 'import' : 'remove', key),
      );
    if (key.startsWith('/')) return withKeyFile(key, withContent);
    const id = parseId(key);
    if (!id) return failure(`Not a valid key ${key}`);
    if (state === 'absent') return { resources: [trustedKey(id, null)], placement };
    return question(outcomeOf("rpm -q --queryformat '%{DESCRIPTION}\\n' gpg-pubkey"), {
      next: ({ output }) =>
        keysIn(Buffer.from(output)).some((one) => hasId(one, id))
          ? { result: {} }
          : failure('When importing a key, a valid file must be given'),
    });
  },
});
