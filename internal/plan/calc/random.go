package calc

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

func (env *Env) dice() *rand.Rand {
	if env.random == nil {
		env.random = rand.New(rand.NewPCG(env.Seeds.Uint64(), env.Seeds.Uint64()))
	}
	return env.random
}

// uuid is of version 4. It comes from the seed, so it is no secret.
func uuid(env *Env, _ []value.Value) (value.Value, error) {
	var bits [16]byte
	binary.BigEndian.PutUint64(bits[:8], env.dice().Uint64())
	binary.BigEndian.PutUint64(bits[8:], env.dice().Uint64())
	bits[6] = bits[6]&0x0f | 0x40
	bits[8] = bits[8]&0x3f | 0x80
	text := hex.AppendEncode(make([]byte, 0, 36), bits[:4])
	for _, group := range [...][]byte{bits[4:6], bits[6:8], bits[8:10], bits[10:]} {
		text = hex.AppendEncode(append(text, '-'), group)
	}
	return value.String(string(text)), nil
}

func random(env *Env, _ []value.Value) (value.Value, error) {
	const places = 15
	return decimal{units: env.dice().Int64N(powersOfTen[places]), scale: places}.value()
}

func randomInt(env *Env, arguments []value.Value) (value.Value, error) {
	low, _ := integerOf(arguments[0])
	high, _ := integerOf(arguments[1])
	if low > high {
		return value.Value{}, diag.New(diag.InvalidValue, "random_int takes the lower number first")
	}
	choices := uint64(high-low) + 1
	if choices == 0 { // all that a word holds
		return value.Int(int64(env.dice().Uint64())), nil
	}
	return value.Int(low + int64(env.dice().Uint64N(choices))), nil
}

func pick(env *Env, choices []value.Value) (value.Value, error) {
	return choices[env.dice().IntN(len(choices))], nil
}

// pickTogether goes as far along its choices as every other call of it in the statement.
func pickTogether(env *Env, choices []value.Value) (value.Value, error) {
	if env.together == nil {
		env.together = new(env.dice().Float64())
	}
	return choices[int(*env.together*float64(len(choices)))], nil
}

// zipf draws k with the weight ln(1 + 1/k), which takes one logarithm, and then rejects enough draws to leave 1/k.
func zipf(env *Env, arguments []value.Value) (value.Value, error) {
	const most = 1e15
	n, _ := integerOf(arguments[0])
	if n < 1 || n > most {
		return value.Value{}, diag.New(diag.InvalidValue, "zipf takes a number from 1 to 1e15, not %d", n)
	}
	for {
		k := math.Floor(math.Exp(env.dice().Float64() * math.Log1p(float64(n))))
		if k <= float64(n) && env.dice().Float64()*k*math.Log1p(1/k) <= math.Ln2 {
			return value.Int(int64(k)), nil
		}
	}
}
