import { deadLetterSuite } from '../process/dead-letter-suite.js';

deadLetterSuite('cluster');
