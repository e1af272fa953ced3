package recording

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"korvus/internal/engine/table"
)

// emptyBits is the NaN of an empty cell, which a sparse column tells from a written "NaN".
const emptyBits = 0x7FF8_0000_0000_0E00

var (
	couldBeThousands = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
	surelyThousands  = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})$`)
)

// numbers reads the cells of one file. "1,234" is a decimal only if another
// cell, such as "0,5", proves it and none has a decimal point.
type numbers struct {
	point, comma, doubtful sighting
}

// sighting is the first cell that was written in some way.
type sighting struct {
	line int
	cell string
}

func (s *sighting) note(line int, cell string) {
	if s.line == 0 {
		*s = sighting{line, cell}
	}
}

func (n *numbers) parse(line int, cell string) (float64, bool) {
	if cell == "" {
		return math.Float64frombits(emptyBits), true
	}
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return n.parseUnusual(line, cell)
	}
	if n.point.line == 0 && strings.Contains(cell, ".") {
		n.point.note(line, cell)
	}
	if math.IsInf(value, 0) {
		return math.NaN(), true
	}
	return value, true
}

func (n *numbers) parseUnusual(line int, cell string) (float64, bool) {
	switch strings.ToLower(cell) {
	case "null", "none", "nil", "undefined", "na", "n/a", "#n/a", "-":
		return math.NaN(), true
	}
	if surelyThousands.MatchString(cell) {
		n.point.note(line, cell)
		return n.parse(line, strings.ReplaceAll(cell, ",", ""))
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if couldBeThousands.MatchString(cell) {
		n.doubtful.note(line, cell)
	} else {
		n.comma.note(line, cell)
	}
	return value, err == nil
}

// check runs after the last cell.
func (n *numbers) check() error {
	switch {
	case n.doubtful.line > 0 && n.comma.line == 0:
		return table.AtLine(n.doubtful.line, fmt.Errorf("the comma in %q could mark decimals or thousands: write numbers as 1234.5", n.doubtful.cell))
	case n.comma.line > 0 && n.point.line > 0:
		return table.AtLine(n.comma.line, fmt.Errorf("%q has a decimal comma, but %q on line %d has a point: write numbers as 1234.5",
			clip(n.comma.cell), clip(n.point.cell), n.point.line))
	}
	return nil
}
