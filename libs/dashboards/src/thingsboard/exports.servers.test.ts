// Other people's exports, which are not ours to keep here. `.ci/run` says so if their folder is missing.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { open } from './testing/documents.js';

const folder = process.env.THORNBILL_DASHBOARD_EXPORTS ?? '../shared/dashboards';
const isCustom = (stored) =>
  stored.isSystemType === false || Boolean(stored.typeFullFqn?.startsWith('tenant.'));

(existsSync(folder) ? describe : describe.skip)(`the dashboards in ${folder}`, () => {
  const configurations = () =>
    readdirSync(folder)
      .filter((file) => file.endsWith('.json'))
      .map((file) => JSON.parse(readFileSync(join(folder, file), 'utf8')).configuration);

  test('keep every widget of every state', () => {
    for (const configuration of configurations()) {
      const placed = Object.values(configuration.states).flatMap(({ layouts }) =>
        Object.values(layouts).flatMap(({ widgets }) => Object.keys(widgets)),
      );
      expect(open(configuration).widgets).toHaveLength(placed.length);
    }
  });

  test('have at least 95% of their stock widgets drawn as their own kind', () => {
    const widgets = configurations().flatMap((configuration) =>
      open(configuration).widgets.filter(
        ({ id }) => !isCustom(configuration.widgets[id.split('@')[0]]),
      ),
    );
    const drawn = widgets.filter(({ type }) => type !== 'unsupported');
    expect(drawn.length / widgets.length).toBeGreaterThanOrEqual(0.95);
  });
});
