// A normal on the left of the inverse is the same as one on the right of its transpose.
vec4 MyFrag()
{
  vec3 normal = (vec4(MyNormal, 0.0) * inverse(MyXformMat)).xyz;
  return vec4(normalize(normal) * 0.5 + 0.5, 1.0);
}
