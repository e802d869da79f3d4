import { deadLetterSuite } from './dead-letter-suite.js';

deadLetterSuite('embedded');
