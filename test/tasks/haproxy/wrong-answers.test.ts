import { expect } from 'chai';
import { parseWrongAnswers, problemOf } from '../../../tasks/haproxy/wrong-answers.ts';

const stat = (...rows) =>
  rows.map(([server, result, code = '']) => `api,${server}${','.repeat(35)}${result},${code},`).join('\n');

describe('servers that answer a health check wrongly', () => {
  it('are grouped by their answer, also while the check runs again', () => {
    const found = parseWrongAnswers(stat(['a', 'L7STS', 403], ['b', '* L7STS', 403], ['c', 'L6RSP'], ['d', 'L7OK']));
    expect(found).to.eql([
      { frontend: 'api', servers: ['a', 'b'], answer: '403', isServed: true },
      { frontend: 'api', servers: ['c'], answer: 'TLS', isServed: true },
    ]);
    expect(problemOf(found[0]).remedy).to.include('add 403 to loadBalancer.frontends.api.check.status');
  });

  it('do not include those that refuse, time out or were not checked yet', () => {
    expect(parseWrongAnswers(stat(['a', 'L4CON'], ['b', 'L4TOUT'], ['c', 'INI'], ['d', 'L7TOUT']))).to.eql([]);
  });
});
