# What the generated expressions read. Between them they have each kind of type, empty and null too.

variable "names" {
  type    = list(string)
  default = ["b", "a", "b"]
}
variable "no_names" {
  type    = list(string)
  default = []
}
variable "ports" {
  type    = list(number)
  default = [443, "80"]
}
variable "zones" {
  type    = set(string)
  default = ["z", "a", 1]
}
variable "sizes" {
  type    = set(number)
  default = [10, 9, 10]
}
variable "no_zones" {
  type    = set(string)
  default = []
}
variable "tags" {
  type    = map(string)
  default = { a = "x", b = 2 }
}
variable "no_tags" {
  type    = map(string)
  default = {}
}
variable "weights" {
  type    = map(number)
  default = { a = 1, c = 3 }
}
variable "groups" {
  type    = map(list(string))
  default = { a = ["x", "y"], b = [] }
}
variable "mixed" {
  type    = list
  default = [1, "a", true]
}
variable "loose" {
  type    = map(any)
  default = { a = 1, b = "two" }
}
variable "untyped" {
  default = { a = 1, b = ["x"] }
}
variable "pair" {
  type    = tuple([string, number])
  default = [1, "2"]
}
variable "rules" {
  type    = list(object({ a = string, b = optional(number, 22), c = optional(set(string)) }))
  default = [{ a = "y", c = ["q", "p"] }, { a = 1, b = "8" }]
}
variable "no_rules" {
  type    = set(object({ a = string, b = number }))
  default = []
}
variable "settings" {
  type    = object({ a = optional(string), b = optional(bool, "true"), c = optional(map(number), {}) })
  default = {}
}
variable "null_string" {
  type    = string
  default = null
}
variable "null_number" {
  type    = number
  default = null
}
variable "null_bool" {
  type    = bool
  default = null
}
variable "null_list" {
  type    = list(string)
  default = null
}
variable "null_set" {
  type    = set(number)
  default = null
}
variable "null_map" {
  type    = map(string)
  default = null
}
variable "null_object" {
  type    = object({ a = string })
  default = null
}
