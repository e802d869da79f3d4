import { restartSuite } from '../process/restart-suite.js';

restartSuite('cluster');
