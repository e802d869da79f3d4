import fc from 'fast-check';
import { LinkedList } from './linked-list.js';

test('holds what a Set would, in the same order', () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(5)), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(steps, (steps) => {
      const items = Array.from({ length: 6 }, (_, id) => ({
        id,
        previous: undefined,
        next: undefined,
      }));
      const list = new LinkedList<(typeof items)[number]>();
      const model = new Set<number>();
      for (const [adds, id] of steps) {
        if (!adds) {
          list.remove(items[id]);
          model.delete(id);
        } else if (!model.has(id)) {
          list.push(items[id]);
          model.add(id);
        }
        expect([...list].map((item) => item.id)).toEqual([...model]);
        expect(list.isEmpty).toBe(model.size === 0);
      }
    }),
    { seed: 1 },
  );
});
