import { clockSuite } from '../process/clock-suite.js';

clockSuite('cluster');
