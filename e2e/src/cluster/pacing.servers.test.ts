import { pacingSuite } from '../process/pacing-suite.js';

pacingSuite('cluster');
