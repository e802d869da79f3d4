import { deletionWarning, withProblems } from './problems.js';

const caller = (id, ruleChainName = id) => ({ ruleChainId: { id }, ruleChainName });

test('a deletion names each other chain that calls this one, once', () => {
  expect(deletionWarning('own', [caller('own')])).toBe('');
  expect(deletionWarning('own', [caller('a'), caller('a'), caller('own'), caller('b')])).toMatch(
    /^It is called by “a” and “b”\./,
  );
  expect(
    deletionWarning(
      'own',
      [...'abcdefg'].map((id) => caller(id)),
    ),
  ).toContain('“e”, and 2 more');
});

test("the nodes of a draft take the stored chain's problems, and keep their edits", () => {
  const node = (rule) => ({ data: { rule } });
  const nodes = [
    node(undefined),
    node({ id: { id: 'a' }, name: 'edited' }),
    node({ id: { id: 'b' }, problem: 'mended' }),
    node({ name: 'new' }),
  ];
  const stored = { nodes: [{ id: { id: 'a' }, problem: 'gone' }, { id: { id: 'b' } }] };
  expect(withProblems({ nodes, links: [] }, stored).nodes).toEqual([
    node(undefined),
    node({ id: { id: 'a' }, name: 'edited', problem: 'gone' }),
    node({ id: { id: 'b' } }),
    node({ name: 'new' }),
  ]);
});
