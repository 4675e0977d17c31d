//! What `audit` advises holds when it is followed.
