// Fails if source files import each other in a circle, be it only for types. Nx checks whole projects.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

function importsOf(file) {
  return ts
    .preProcessFile(readFileSync(file, 'utf8'))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '')))
    .flatMap((stem) => [`${stem}.ts`, `${stem}.tsx`].filter(existsSync));
}

const finished = new Set();

function visit(file, path) {
  if (finished.has(file)) return;
  if (path.includes(file)) {
    console.error(`An import circle: ${[...path.slice(path.indexOf(file)), file].join(' → ')}`);
    process.exitCode = 1;
    return;
  }
  for (const imported of new Set(importsOf(file))) visit(imported, [...path, file]);
  finished.add(file);
}

const listed = execFileSync('git', ['ls-files', '-co', '--exclude-standard', '*.ts', '*.tsx']);
for (const file of listed.toString().split('\n').filter(existsSync)) visit(file, []);
