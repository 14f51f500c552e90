"""SequenceFile and RCFile, and the encodings of Hadoop's that they share."""
