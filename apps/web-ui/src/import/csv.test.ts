import { misfitOf, readTable } from './csv.js';
import { guessTargets } from './mapping.js';

const CLEAN = [
  ['name', 'height'],
  ['Pump, north', '21,5'],
  ['Fan', '3'],
];

test.each([
  ['commas', 'name,height\n"Pump, north","21,5"\nFan,3'],
  ['semicolons, with commas in cells', 'name;height\nPump, north;21,5\nFan;3\n'],
  ['tabs and spaces', 'name\t height \r\nPump, north\t21,5\r\nFan\t3'],
  ['blank rows and old line ends', '\rname;height\r;\rPump, north;21,5\r\rFan;3'],
  ['a title', 'Pumps, spring\n\nname;height\nPump, north;21,5\nFan;3'],
  ['a padded title', 'Pumps;\nname;height\nPump, north;21,5\nFan;3'],
  ["Excel's separator line", 'sep=;\nname;height\nPump, north;21,5\nFan;3'],
])('a file with %s reads as the clean one', (_, text) => {
  const { rows, headerAt } = readTable(text);
  expect(rows.slice(headerAt).map(({ cells }) => cells)).toEqual(CLEAN);
});

test('a list of names is one column, though one holds a comma', () => {
  const { rows, headerAt, width } = readTable('Stock\nDevice name\nPump, north\nFan\nLift');
  expect([width, rows.slice(headerAt + 1).map(({ cells }) => cells)]).toEqual([
    1,
    [['Pump, north'], ['Fan'], ['Lift']],
  ]);
});

test('a row whose cells have shifted is refused', () => {
  const { rows, width } = readTable('name,floor\na,1\nb,2,\nc,d,3\ne\nf,4\ng,5\n"h,6\ni,7');
  const refused = rows.filter((row) => misfitOf(row, width)).map(({ line }) => line);
  expect(refused).toEqual([4, 5, 8]);
});

test('headings are guessed in any spelling, and only as what the kind of entity has', () => {
  const types = (noun) =>
    guessTargets(['Floor', 'DEVICE_NAME', 'Access token', ''], noun).map(({ type }) => type);
  expect(types('device')).toEqual(['SERVER_ATTRIBUTE', 'NAME', 'ACCESS_TOKEN', 'SKIP']);
  expect(types('asset')).toEqual(['SERVER_ATTRIBUTE', 'NAME', 'SERVER_ATTRIBUTE', 'SKIP']);
});
