package functions

// lacking names the functions of Spark 4.1 that we refuse.
const lacking = `reflect java_method try_reflect`
