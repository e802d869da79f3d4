import { BodyBudget } from './body-budget.js';

const MIB = 1024 * 1024;

function budgetOf(maxMib: number) {
  const budget = new BodyBudget(maxMib * MIB);
  const granted = [];
  const reserve = (name: string, mib: number) =>
    budget.reserve(name[0], mib * MIB, () => granted.push(name));
  return { reserve, granted: async () => (await Promise.resolve(), granted.splice(0)) };
}

test('an owner gets half, and large bodies leave room for medium ones', async () => {
  const { reserve, granted } = budgetOf(32);
  const first = reserve('a1', 7);
  reserve('a2', 7);
  reserve('b1', 12);
  reserve('c1', 7);
  reserve('a3', 1);
  expect(await granted()).toEqual(['a1', 'b1', 'a3']);
  first();
  first();
  expect(await granted()).toEqual(['a2']);
});

test('a body larger than the budget gets its turn alone, and a wait can be given up', async () => {
  const { reserve, granted } = budgetOf(32);
  const first = reserve('a', 2);
  const giveUp = reserve('b', 100);
  const huge = reserve('c', 100);
  reserve('d', 2);
  giveUp();
  first();
  expect(await granted()).toEqual(['a', 'c']);
  huge();
  expect(await granted()).toEqual(['d']);
});
