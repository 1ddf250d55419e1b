package schema

import (
	"reflect"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

func str(name string) Attribute { return Attribute{name, value.KindString} }
func num(name string) Attribute { return Attribute{name, value.KindNumber} }

// key returns a key with one partition attribute.
func key(attributes ...Attribute) Key { return Key{Attributes: attributes, Partitions: 1} }

func global(name string, attributes ...Attribute) Index {
	return Index{Name: name, Key: key(attributes...)}
}

func local(name string, sort Attribute) Index {
	return Index{Name: name, Local: true, Key: key(str("pk"), sort)}
}

// define returns the definition of a table with the string keys pk and sk.
func define(indexes ...Index) Definition {
	return Definition{Name: "things", Key: key(str("pk"), str("sk")), Indexes: indexes}
}

func build(t *testing.T, definition Definition) *Table {
	t.Helper()
	table, err := Build(definition)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// keyed is an item of 6 bytes that has only that table's key.
var keyed = value.Item("").With("pk", value.String("a")).With("sk", value.String("b"))

func text(bytes int) value.Value { return value.String(strings.Repeat("x", bytes)) }

// accepted stands for no error where a test expects a fault.Reason.
const accepted fault.Reason = 0

func expectReason(t *testing.T, name string, err error, want fault.Reason) {
	t.Helper()
	if want == accepted && err != nil || want != accepted && !fault.Is(err, want) {
		t.Errorf("%s: got %v, want reason %d", name, err, want)
	}
}

// visitFields calls visit for each string, number and flag in a value. It gives every empty list an element.
func visitFields(t *testing.T, v reflect.Value, path string, visit func(path string, field reflect.Value)) {
	t.Helper()
	switch {
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			visitFields(t, v.Field(i), path+"."+v.Type().Field(i).Name, visit)
		}
	case v.Kind() == reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		visitFields(t, v.Index(0), path+"[0]", visit)
	case v.CanSet() && (v.Kind() == reflect.String || v.Kind() == reflect.Bool || v.CanInt() || v.CanUint()):
		visit(path, v)
	default:
		t.Fatalf("%s is a %s: make sure that Clone copies it, and teach this test to change it", path, v.Type())
	}
}

func change(field reflect.Value) {
	switch {
	case field.CanInt():
		field.SetInt(field.Int() + 1)
	case field.CanUint():
		field.SetUint(field.Uint() + 1)
	case field.Kind() == reflect.Bool:
		field.SetBool(!field.Bool())
	default:
		field.SetString(field.String() + "x")
	}
}

// The fields are found by reflection, so one that is added later is tested too.
func TestCloneAndEqualCoverEveryField(t *testing.T) {
	var original, untouched Definition
	for _, d := range []*Definition{&original, &untouched} {
		visitFields(t, reflect.ValueOf(d).Elem(), "", func(_ string, field reflect.Value) { change(field) })
	}
	clone := original.Clone()
	if !reflect.DeepEqual(clone, original) || !original.Equal(clone) {
		t.Fatalf("the clone is %+v, want %+v", clone, original)
	}
	visitFields(t, reflect.ValueOf(&clone).Elem(), "Definition", func(path string, field reflect.Value) {
		saved := reflect.ValueOf(field.Interface())
		change(field)
		if !reflect.DeepEqual(original, untouched) {
			t.Errorf("the clone shares %s with its original", path)
		}
		if untouched.Equal(clone) {
			t.Errorf("Equal ignores %s", path)
		}
		field.Set(saved)
	})
}

func TestAnEmptyListEqualsNoList(t *testing.T) {
	a, b := define(global("g", str("x"))), define(global("g", str("x")))
	b.Attributes, b.NotNull, b.Indexes[0].Projection.Include = []Attribute{}, []string{}, []string{}
	b.Options = Options{Tags: []Tag{}, Replicas: []Replica{}, Insights: []string{}, ThrottleInsights: []string{}}
	if !a.Equal(b) || !b.Options.IsZero() {
		t.Errorf("%+v differs from %+v", a, b)
	}
}
