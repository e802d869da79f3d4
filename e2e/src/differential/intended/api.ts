import { isDeepStrictEqual } from 'node:util';
import { absent, type Intended, type Sighting } from '../differences.js';

const inSuites = (suites: string[], sighting: Omit<Sighting, 'suite'>): Sighting[] =>
  suites.map((suite) => ({ suite, ...sighting }));
const oneOf =
  (...values) =>
  (value) =>
    values.some((each) => isDeepStrictEqual(each, value));
const numberIn = (spelling: string) => Number(spelling.replace('#', ''));
const isSameNumber = (ours, theirs) =>
  ours.startsWith('#') && theirs.startsWith('#') && numberIn(ours) === numberIn(theirs);
const isOneMore = (ours, theirs) => numberIn(ours) === numberIn(theirs) + 1;
const isTheirsAnd = (extra: string) => (ours, theirs) =>
  isDeepStrictEqual(
    ours.filter(({ name, type }) => (name ?? type) !== extra),
    theirs,
  );
const successes = (entries: string[]) =>
  entries
    .filter((entry) => entry.includes('SUCCESS'))
    .map((entry) => entry.replace('changes,', ''));

const SERVER_ERROR = { path: '.status', theirs: 500 };

/** In the device, REST and WebSocket APIs. */
// prettier-ignore
export const API: Intended[] = [
  {
    reason: 'ThingsBoard answers 500 to malformed input.',
    row: 'Malformed input gets 400 (CoAP 4.00), never 500',
    seen: [
      { suite: 'device', path: /^\.(code|status)$/, theirs: 500, ours: 400 },
    ],
  },
  {
    reason: 'ThingsBoard fails on a request whose meaning is clear.',
    row: 'Some requests that fail in ThingsBoard succeed',
    seen: [
      { suite: 'device', check: /\{"form":1\}/, ...SERVER_ERROR, ours: 200 },
      ...inSuites(['rest', 'series', 'query'], { ...SERVER_ERROR, ours: 200 }),
      { suite: 'device', check: /\/telemetry\/ /, path: '.status', theirs: 404, ours: 200 },
      { suite: 'series', check: /startTs=\d+\.0&/, path: '.status', theirs: 400, ours: 200 },
      { suite: 'rest', check: 'customer POST alarm', path: '.status', theirs: 403, ours: 200 },
      // The devices v and v2, which ThingsBoard fails to make, are in our later lists.
      { suite: 'rest', check: /device\/types|deviceProfile\/names/, ours: isTheirsAnd('dp') },
      { suite: 'rest', check: /<c>\/device(s|Infos)\?/, path: '.body.data', ours: isTheirsAnd('v') },
      { suite: 'rest', check: /deviceProfileId=<dp>/, path: '.body.data', theirs: [], ours: ['v2'] },
      { suite: 'rest', check: /<c>\/device(s|Infos)\?|deviceProfileId=<dp>/, path: /\.total\w+$/, ours: isOneMore },
      { suite: 'rest', check: /^GET \/api\/usage|&type=&/, path: /^\.body(\.devices)?$/, ours: isOneMore },
    ],
  },
  {
    reason: 'Our errors name their cause. Clients go by the status and the errorCode.',
    row: 'The wording of an error may differ',
    seen: [
      { suite: 'device', check: /nosuch\/telemetry|\/firmware\?/, path: '.body', theirs: '', ours: /token|NOT_FOUND|title/ },
      { suite: 'rest', check: /^customer GET .*TENANT/, path: '.body', ours: /permission/ },
      { suite: 'series', path: '.body', theirs: /^[A-Z]\w+ /, ours: /intervals|required|Nothing was saved|JSON object|not found/ },
      { suite: 'series', check: /&limit=(0|-1) /, path: '.body', ours: ({ errorCode }) => errorCode === '#31' },
    ],
  },
  {
    reason: 'They serve features of our own, and clients ignore members that they do not know.',
    row: 'Answers have some more members',
    seen: [
      ...inSuites(['rest', 'series', 'query', 'calculated'], { path: '.body.fields', theirs: absent, ours: Array.isArray }),
      { suite: 'rest', path: /\.(readOnly|mayOperate)$/, theirs: absent, ours: false },
      { suite: 'rest', path: /\.(impersonator(Id|Name)|jsonTypeCastEnabled)$/, theirs: absent, ours: null },
      { suite: 'rest', path: /\.(maxT|t)ransportDataPoints$/, theirs: absent, ours: '#0' },
      { suite: 'rest', path: '.body.problem', theirs: absent, ours: /no link/ },
      { suite: 'rest', check: 'jwt claims', path: '.epoch', theirs: absent, ours: Number.isInteger },
      { suite: 'rest', check: /\/users\?/, path: /\.(userActivated|userCredentialsEnabled|lastLoginTs)$/, theirs: absent, ours: oneOf(false, null) },
      { suite: 'rest', check: /\/users\?/, path: /\.additionalInfo$/, theirs: null, ours: { userCredentialsEnabled: true, userActivated: true, lastLoginTs: '#<now>' } },
    ],
  },
  {
    reason: 'Every JSON parser reads the same value from both.',
    row: 'JSON may spell a value otherwise',
    seen: [
      ...inSuites(['device', 'series'], { path: /\.value$/, ours: isSameNumber }),
      { suite: 'rest', path: /\.(warnThreshold|failurePercentage)$/, theirs: '#0.0', ours: '#0' },
      { suite: 'device', path: /^\.text/, theirs: /\\uD83D\\uDE00/, ours: /😀/ },
    ],
  },
  {
    reason: 'ThingsBoard changes what a device sent: it drops leading zeros, and makes text of a long fraction.',
    row: 'Values come back as they were sent',
    seen: [
      { suite: 'device', check: /:007\}/, ours: /007/ },
      { suite: 'device', check: /:\.5,/, ours: /(^|")\.5/ },
      { suite: 'device', check: /:-0\.0\}/, ours: /-0\.0/ },
      { suite: 'device', check: /:0\.1234567890123456789\}/, ours: /0\.12345678901234568/ },
      { suite: 'series', check: /agg=MAX/, path: '.body.e.0.value', ours: (ours) => numberIn(ours) === 1e21 },
    ],
  },
  {
    reason: 'ThingsBoard hands them to SQL as wildcards, so that a search for "_" finds everything.',
    row: '`_` and `%` are plain characters',
    seen: [
      { suite: 'rest', check: /textSearch=(_|%25) /, ours: oneOf(['s_1'], ['s%2'], '#1') },
      { suite: 'query', check: /"Dev_1"/, ours: oneOf([], '#0') },
      { suite: 'query', check: /_WITH".*:"_"/, ours: oneOf([], '#0') },
      { suite: 'query', check: /"CONTAINS".*:"_"/, ours: oneOf(['Dev 2'], '#1') },
      { suite: 'query', check: /NOT_CONTAINS".*:"_"/, ours: oneOf(['Dev 0', 'Dev 1', 'Dev 3'], '#3') },
    ],
  },
  {
    reason: 'ThingsBoard contradicts its own other answers.',
    row: "These faults of ThingsBoard's are not copied",
    seen: [
      { suite: 'query', check: /^count .*CURRENT_TENANT/, theirs: '#1', ours: '#2' },
      { suite: 'query', check: 'customer finds TENANT', ours: oneOf([], '#0') },
      { suite: 'series', check: /keys=l,l&/, ours: (ours, theirs) => isDeepStrictEqual([...ours, ...ours], theirs) },
      { suite: 'ws', check: 'history: follow-up commands', path: /\.latest\.TIME_SERIES\.t\./, ours: oneOf('#0', '') },
      { suite: 'device', check: 'sub v2/fw/response/+', theirs: 128, ours: 1 },
    ],
  },
  {
    reason: 'With only the newest point of an upload, the running total of an aggTsCmd is wrong.',
    row: 'Each new point of an upload is pushed',
    seen: [
      { suite: 'ws', check: /: two points$/, path: '', ours: (ours, theirs) => ours.length === 2 && isDeepStrictEqual(ours.slice(1), theirs) },
    ],
  },
  {
    reason: 'A device that polls over HTTP would get the deletion, and miss the package that follows it.',
    row: 'attributes that an earlier package left',
    seen: [{ suite: 'device', check: 'ota push', ours: (ours, theirs) => isDeepStrictEqual(ours, theirs.slice(1)) }],
  },
  {
    reason: 'A device only echoes the id.',
    row: 'The ids that a device sees',
    seen: [{ suite: 'device', check: 'persistent seen', path: '.0.topic', ours: /rpc\/request\/\d+$/ }],
  },
  {
    reason: 'ThingsBoard leaves the publish unanswered.',
    row: 'MQTT 5 gets the exact reason code',
    seen: [{ suite: 'device', check: /^publish v5 v1\/gateway/, theirs: 'none', ours: 'err 135' }],
  },
  {
    reason: 'No device could ever log in with them.',
    row: 'X.509 credentials that are no certificate',
    seen: [{ suite: 'device', check: /"deviceName":"p4"/, ours: oneOf(undefined, 'FAILURE', 'Failed to provision device!') }],
  },
  {
    reason: 'The platform keeps members of its own in it.',
    row: '`additionalInfo` must be an object',
    seen: [{ suite: 'rest', check: /"additionalInfo":"str"/, path: '.status', theirs: 200, ours: 400 }],
  },
  {
    reason: 'The suite sorts these two relations by the ids of their devices, so either may come first.',
    row: 'Ids are random',
    seen: [
      ['.to.id', '<d1>', '<d2>'],
      ['.toName', 'd1', 'd2'],
      ['.type', 'Contains', 'Manages'],
      ['.additionalInfo', { k: '#1' }, null],
    ].flatMap(([member, ...values]) =>
      values.map((theirs, index) => ({ suite: 'rest', check: /^GET \/api\/relations.*<a2>/, path: `.body.${index}${member}`, theirs, ours: values[1 - index], sometimes: true })),
    ),
  },
  {
    reason: 'People type their address in any case.',
    row: 'Email addresses ignore case',
    seen: [{ suite: 'rest', check: 'login upper case', path: '.status', theirs: 401, ours: 200 }],
  },
  {
    reason: "An entity's log shows what was tried on it, and what an update changed.",
    row: 'A refused change is audited under the entity',
    seen: [{ suite: 'rest', check: /audit\/logs\/entity\/ASSET\/<a1>/, ours: (ours, theirs) => isDeepStrictEqual(successes(ours), successes(theirs)) }],
  },
  {
    reason: 'A deadline applies to each message, and not to a pack.',
    row: "The stock queues' `packProcessingTimeout` is 60 s",
    seen: [{ suite: 'rest', path: /\.packProcessingTimeout$/, theirs: '#2000', ours: '#60000' }],
  },
  {
    reason: 'ThingsBoard always gives null, and programs written for Thornbill read a list.',
    row: '`ruleChainConnections` as `[]`',
    seen: [{ suite: 'rest', path: '.body.ruleChainConnections', theirs: null, ours: [] }],
  },
  {
    reason: 'Edges, mobile apps and the IoT Hub are missing.',
    row: 'report the features that are missing as off',
    seen: [
      { suite: 'rest', check: /system\/params/, path: /\.(mobileQrEnabled|iotHubBaseUrl)$/, ours: oneOf(false, null) },
      { suite: 'query', check: /"RULE_CHAIN"/, ours: oneOf(['Root Rule Chain'], '#1') },
    ],
  },
];
