import { execFileSync } from 'node:child_process';
import { parseAllDocuments } from 'yaml';
import { attempt, succeed } from '../../harness/commands.js';

export const CHART = 'k8s/helm/thornbill';

/** Has helm, kubectl and the rest, and the image's version of Node. */
export const TOOLS_PATH = execFileSync('tools/deploy-tools.sh', { encoding: 'utf8' }).trim();

const env = { ...process.env, PATH: TOOLS_PATH };

export const tool = (name: string, args: string[], input = '') =>
  succeed(name, args, { env, input });

export const attemptTool = (name: string, args: string[], options = {}) =>
  attempt(name, args, { env, ...options });

export const objectsIn = (text: string) =>
  parseAllDocuments(text)
    .map((document) => {
      if (document.errors.length > 0) throw document.errors[0];
      return document.toJS();
    })
    .filter(Boolean);

/** The release `iot`, from a file of the chart's with `values` on top. */
export async function render(valuesFile: string, values = {}) {
  const files = ['--values', `${CHART}/${valuesFile}`, '--values', '-'];
  const release = ['iot', CHART, '--namespace', 'things'];
  const image = { repository: 'registry.example.com/thornbill' };
  return objectsIn(
    await tool('helm', ['template', ...release, ...files], JSON.stringify({ image, ...values })),
  );
}

export const ofKind = (objects, ...kinds: string[]) =>
  objects.filter(({ kind }) => kinds.includes(kind));

export function named(objects, kind: string, name: string) {
  const found = ofKind(objects, kind).find(({ metadata }) => metadata.name === name);
  if (found === undefined) throw new Error(`There is no ${kind} ${name}`);
  return found;
}

export const podOf = (object) => (object.kind === 'Pod' ? object : object.spec.template);

export const selects = (selector, labels) =>
  Object.entries(selector).every(([name, value]) => labels[name] === value);
