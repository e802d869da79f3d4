import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const manual = readdirSync('docs', { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => join('docs', name));

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '');

const anchorsOf = (page) =>
  (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const linksOf = (page) =>
  (proseOf(page).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? []).map((link) => {
    const [file, anchor] = link.split('#');
    return { page, file: file ? join(dirname(page), file) : page, anchor };
  });

test('every link leads to a file, and to a heading in it', () => {
  const links = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...manual].flatMap(linksOf);
  const broken = links.filter(
    ({ file, anchor }) => !existsSync(file) || (anchor && !anchorsOf(file).includes(anchor)),
  );
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  const linked = linksOf('README.md').map(({ file }) => file);
  expect(manual.filter((page) => !linked.includes(page))).toEqual([]);
});

test('every file that CONTRIBUTING.md names exists', () => {
  const paths = proseOf('CONTRIBUTING.md').match(
    /(?<=`)(libs|apps|e2e|tools|proto)\/[\w./-]+(?=`)/g,
  );
  expect(paths.filter((path) => !existsSync(path))).toEqual([]);
});
