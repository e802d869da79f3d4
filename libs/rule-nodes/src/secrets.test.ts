import { isSecretName, LEFT_OUT } from '@thornbill/model';
import { missingSecrets, withoutSecrets } from '@thornbill/rules';
import { catalogue, nodeType } from './testing/test-node.js';

const shown = (name, configuration) =>
  withoutSecrets({ type: nodeType(name), configuration }, catalogue);

test('each field that a schema marks as a password counts as a secret', () => {
  const marked = catalogue.all().flatMap(({ category, configurationSchema }) => {
    const found = [];
    JSON.stringify(configurationSchema, (name, field) => {
      if (field?.format === 'password' && !/^\d+$/.test(name)) found.push({ category, name });
      return field;
    });
    return found;
  });
  expect(marked.length).toBeGreaterThan(8);
  expect(
    marked.filter(({ category, name }) => category !== 'EXTERNAL' || !isSecretName(name)),
  ).toEqual([]);
});

test.each([
  ['https://host/a@b/${id}', 'https://host/a@b/${id}'],
  [' https://me:p@ss@host:8/a', ` https://${LEFT_OUT}@host:8/a`],
  ['https://host?key=a@b#c', `https://host?${LEFT_OUT}`],
  ['${base}/a?key=1', `\${base}/a?${LEFT_OUT}`],
])('the URL %s is shown as %s', (url, expected) => {
  expect(shown('rest.TbRestApiCallNode', { restEndpointUrlPattern: url })).toEqual({
    restEndpointUrlPattern: expected,
  });
});

test("Kafka's properties and fields that no schema has are secrets, and a mapping's keys are not", () => {
  const otherProperties = { 'sasl.mechanism': 'PLAIN', 'sasl.jaas.config': 'a' };
  expect(shown('kafka.TbKafkaNode', { otherProperties, oldPassword: 1234, password: '' })).toEqual({
    otherProperties: { ...otherProperties, 'sasl.jaas.config': LEFT_OUT },
    oldPassword: LEFT_OUT,
    password: '',
  });
  const mapping = { renameKeysMapping: { token: 'key' } };
  expect(shown('transform.TbRenameKeysNode', mapping)).toEqual(mapping);
});

test.each([
  [{ useSystemSettings: true, botToken: LEFT_OUT }, []],
  [{ useSystemSettings: false, botToken: LEFT_OUT }, ['botToken']],
  [{ credentials: { type: 'anonymous', password: LEFT_OUT }, proxyPassword: LEFT_OUT }, []],
  [{ enableProxy: true, proxyPassword: LEFT_OUT }, ['proxyPassword']],
])('%j needs %j', (configuration, fields) => {
  expect(missingSecrets(configuration)).toEqual(fields);
});
