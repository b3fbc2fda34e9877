// Faults that the model test must find. Each is a change of the source that takes one protection out.
export const FAULTS = {
  'goes back although a history cannot be read': {
    file: 'lib/engine/rollback/choose-run.ts',
    from: 'unread.length > 0 && typed === undefined',
    to: 'false',
  },
  'overwrites a hand edit': {
    file: 'lib/engine/rollback/hand-edits.ts',
    from: 'if (lost.length === 0) return difference;',
    to: 'return difference;',
  },
  "orders runs by the controller's clock": {
    file: 'lib/engine/state/history.ts',
    from: 'withDropped(inOrder(timed),',
    to: 'withDropped(timed.toSorted((a, b) => (a.folder < b.folder ? -1 : 1)),',
  },
  'passes over a run that undid itself': {
    file: 'lib/engine/rollback/choose-run.ts',
    from: 'order.newestFirst().find(counts)',
    to: 'order.newestFirst().find((one) => counts(one) && transactionsOf.get(one).some(({ stands }) => stands))',
  },
  'restores a backup unchecked': {
    file: 'lib/engine/rollback/earlier.ts',
    from: 'before && verified(backups[index], before)',
    to: 'before && backups[index]',
  },
  'lets switches push out backups': {
    file: 'lib/engine/transaction/shell/runs.sh',
    from: '[ "${entry#* }" = switch ]',
    to: 'false',
  },
};
