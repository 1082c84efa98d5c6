package connect

import (
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"strings"

	"gospark/engine/host"
	"gospark/engine/internal/connect/pb"
	"gospark/engine/internal/connect/task"
	"gospark/engine/internal/typed"
	"gospark/plans/sqlerr"
	"gospark/plans/types"
)

//go:embed shim.py
var shim string

// mode is a way in which Spark calls Python with Arrow: the shim's name for it, and Spark's number.
type mode struct {
	name     string
	evalType int32
}

var (
	overPartition = mode{"partition", 207}
	describing    = mode{"describe", 207}
	overRows      = mode{"scalar", 251}
	overGroup     = mode{"aggregate", 252}
)

// usualPython is the first guess at the executors' Python. If it is wrong, Spark's error names the right one.
const usualPython = "3.12"

// platform is what the executors run.
type platform struct{ goos, goarch, python string }

// shimSettings is what shim.py reads.
type shimSettings struct {
	Mode     string `json:"mode"`
	Worker   string `json:"worker"`
	Task     string `json:"task"`
	TaskFile string `json:"taskFile"`
}

// pythonFunction makes the pickle of what Spark expects, a function and its type, as calls that every Python can make.
func pythonFunction(name string, how mode, settings shimSettings, result types.DataType, python string) *pb.CommonInlineUserDefinedFunction {
	settings.Mode = how.name
	encoded, _ := json.Marshal(settings) // strings always encode
	var pickle []byte
	add := func(opcodes string, texts ...string) {
		pickle = append(pickle, opcodes...)
		for _, text := range texts {
			pickle = append(binary.LittleEndian.AppendUint32(append(pickle, 'X'), uint32(len(text))), text...)
		}
	}
	add("\x80\x02cbuiltins\neval\n", "exec(shim, globals()) or function()")
	add("}(", "shim", shim, "settings", string(encoded))
	add("u\x86Rcpyspark.sql.types\n_parse_datatype_json_string\n", types.JSON(result))
	add("\x85R\x86.")
	return &pb.CommonInlineUserDefinedFunction{FunctionName: name, Deterministic: true, PythonUDF: &pb.PythonUDF{
		OutputType: encodeType(result), EvalType: how.evalType, Command: pickle, PythonVer: python,
	}}
}

// executors asks an executor what it runs, once.
func (t *translator) executors() (*platform, error) {
	if known := t.platform.Load(); known != nil {
		return known, nil
	}
	found := &platform{python: usualPython}
	ask := func() (types.Value, error) {
		probe := pythonFunction("platform", describing, shimSettings{}, new(types.StructType).Add(positional(0), types.String), found.python)
		oneRow := &pb.Relation{Range: &pb.Range{End: 1, Step: 1, NumPartitions: new(int32(1))}}
		return t.scalar(t.ctx, mapInArrow(oneRow, nil, probe))
	}
	answer, err := ask()
	if err != nil {
		if other := regexp.MustCompile(`Python in worker has different version:? \(?(\d+)[., ]+(\d+)`).FindStringSubmatch(err.Error()); other != nil {
			found.python = other[1] + "." + other[2]
			answer, err = ask()
		}
	}
	if failure, ok := errors.AsType[*sqlerr.Error](err); ok && !strings.HasPrefix(failure.Condition, "CLUSTER_") && !isSessionLost(failure.Condition) {
		lines := strings.Split(failure.Message, "\n")
		return nil, sqlerr.New("CLUSTER_LACKS_PYTHON", "Go funcs that are not lifted reach the executors through Python and PyArrow, "+
			"which do not run there: %s", lines[len(lines)-1])
	} else if err != nil {
		return nil, err
	}
	name, _ := answer.(string)
	system, machine, _ := strings.Cut(strings.ToLower(name), "/")
	found.goos, found.goarch = system, map[string]string{"x86_64": "amd64", "aarch64": "arm64", "arm64": "arm64"}[machine]
	if found.goarch == "" || system != "linux" && system != "darwin" {
		return nil, sqlerr.Unsupported("Go funcs on executors that run %s", name)
	}
	t.platform.Store(found)
	return found, nil
}

// mapInArrow hands a function some columns of each partition.
func mapInArrow(input *pb.Relation, columns []*pb.Expression, function *pb.CommonInlineUserDefinedFunction) *pb.Relation {
	columns = withSome(columns)
	function.Arguments = byPosition(len(columns))
	return &pb.Relation{MapPartitions: &pb.MapPartitions{Input: positioned(input, columns), Func: function}}
}

// portable is what a worker can put together again.
type portable interface {
	Recipe() (typed.Recipe, []any)
}

// inWorker gives the Python function that has a Go worker do a task with f. Unless the plan is to run, it has only the type.
func (t *translator) inWorker(f portable, how mode, job task.Task, result types.DataType) *pb.CommonInlineUserDefinedFunction {
	var parts []any
	job.Recipe, parts = f.Recipe()
	job.TimeZone, t.hasFuncs = t.config.Settings().TimeZone.String(), true
	settings, python := shimSettings{}, usualPython
	if t.runs && t.err == nil {
		var err error
		settings, python, err = t.ship(job, parts)
		t.fail(err)
	}
	return pythonFunction(job.Recipe.Name, how, settings, result, python)
}

// ship builds a worker, and uploads what the server lacks.
func (t *translator) ship(job task.Task, parts []any) (settings shimSettings, python string, err error) {
	builder, ok := t.host.(host.WorkerBuilder)
	if !ok {
		return settings, "", cannotTravel(job, errors.New("it belongs to a compiled program, whose source is not known. Use Columns or SQL, or run it in a cell"))
	}
	executors, err := t.executors()
	if err != nil {
		return settings, "", err
	}
	worker, err := builder.BuildWorker(t.ctx, parts, executors.goos, executors.goarch)
	if err != nil && t.ctx.Err() == nil {
		err = cannotTravel(job, err)
	}
	if err == nil {
		settings.Worker, err = t.uploadProgram(worker.Path)
	}
	job.Captures = worker.Captures
	if line := job.Line(); len(line) <= inlineBytes {
		settings.Task = string(line)
	} else if err == nil {
		settings.TaskFile, err = t.upload(t.ctx, "files", line)
	}
	return settings, executors.python, err
}

func cannotTravel(job task.Task, reason error) error {
	return sqlerr.New("TASK_NOT_SERIALIZABLE", "The func of %s cannot run on the cluster: %s.", job.Recipe.Name, strings.TrimSuffix(reason.Error(), "."))
}

// uploadProgram reads a program only the first time, since its path stands for its content.
func (t *translator) uploadProgram(path string) (string, error) {
	if name, done := t.uploaded.Load(path); done {
		return name.(string), nil
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	name, err := t.upload(t.ctx, "files", program)
	if err == nil {
		t.uploaded.Store(path, name)
	}
	return name, err
}

// calling gives the expression of a Python function's call.
func calling(function *pb.CommonInlineUserDefinedFunction, args ...*pb.Expression) *pb.Expression {
	function.Arguments = withSome(args)
	return &pb.Expression{CommonInlineUserDefinedFunction: function}
}

// withSome adds a spare column to none, which Spark cannot send to Python.
func withSome(columns []*pb.Expression) []*pb.Expression {
	if len(columns) == 0 {
		return []*pb.Expression{constant(true, types.Boolean)}
	}
	return columns
}

// workerColumns is the schema of what a worker writes.
func workerColumns(schema *types.StructType) *types.StructType {
	if len(schema.Fields) == 0 {
		return new(types.StructType).Add(positional(0), types.Boolean)
	}
	columns := new(types.StructType)
	for i, field := range schema.Fields {
		columns = columns.Add(positional(i), field.DataType, field.Nullable)
	}
	return columns
}
