import { readFile } from '../../../../resources/file-content.ts';
import { failure, type ModuleContext, question, type Work } from '../../module.ts';
import { type Download, downloading, downloadPath } from './download.ts';

/** Goes on with the content of a key's file on the node. */
export function withKeyFile(path: string, next: (content: Buffer) => Work): Work {
  return question(readFile(path), {
    about: [path],
    next: (found) => (found ? next(found.content) : failure(`The key ${path} does not exist.`)),
  });
}

export function withKeyAt(
  download: Download,
  context: ModuleContext,
  next: (content: Buffer) => Work,
  withoutCopy: () => Work,
): Work {
  const path = downloadPath(download.url);
  return downloading(download, path, context, () => withKeyFile(path, next), withoutCopy);
}
