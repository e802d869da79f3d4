import { clockSuite } from './clock-suite.js';

clockSuite('embedded');
